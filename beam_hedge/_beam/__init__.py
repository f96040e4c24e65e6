"""The Beam layer. The packages below it know nothing of Beam."""

import logging

# Importing Beam warns of cloud libraries that are missing, and in doing so sets up the root logger.
_silence = logging.NullHandler()
logging.root.addHandler(_silence)
try:
    import apache_beam  # noqa: F401
finally:
    logging.root.removeHandler(_silence)
