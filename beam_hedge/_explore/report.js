const [type, search, shown] = ["type", "search", "shown"].map((id) => document.getElementById(id));
const plain = (text) => text.toLowerCase().replace(/\s+/g, " ");
const examples = [...document.querySelectorAll("#examples li")].map((item) => {
  const copy = item.cloneNode(true);
  copy.querySelectorAll("small").forEach((label) => label.remove());
  return { item, types: item.dataset.types.split(" "), text: plain(copy.textContent) };
});

function filter() {
  const wanted = plain(search.value).trim();
  for (const { item, types, text } of examples) {
    item.hidden = !text.includes(wanted) || (type.value !== "" && !types.includes(type.value));
  }
  shown.value = `${examples.filter(({ item }) => !item.hidden).length} of ${examples.length} shown`;
}

// The address can hold a filter, as in report.html#type=doxastic&search=fire, so that a view can be shared.
const linked = new URLSearchParams(location.hash.slice(1));
type.value = linked.get("type") ?? "";
search.value = linked.get("search") ?? "";
for (const control of [type, search]) {
  control.addEventListener("input", () => {
    filter();
    location.replace(`#${new URLSearchParams({ type: type.value, search: search.value })}`);
  });
}
filter();
