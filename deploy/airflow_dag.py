"""Tag what is new each night. A retry goes on from where the failed try stopped."""

from datetime import datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

with DAG("beam_hedge", schedule="0 2 * * *", start_date=datetime(2026, 1, 1), catchup=False, max_active_runs=1):
    annotate = BashOperator(
        task_id="annotate",
        bash_command="beam-hedge annotate --input s3://corpus/pubmed --output s3://results/hedges --domain bio",
        retries=3,
        retry_delay=timedelta(minutes=5),
    )
    report = BashOperator(task_id="report", bash_command="beam-hedge report s3://results/hedges")
    annotate.set_downstream(report)
