// Is added to a copy of a page, uses it as a reader would, and leaves what it saw as the body.
{
  const seen = [];
  const all = selector => Array.from(document.querySelectorAll(selector));
  const column = index => all("#configurations tbody tr").map(row => row.cells[index].textContent).join("|");
  const press = (selector, text) => all(selector).find(node => node.textContent === text).click();
  addEventListener("error", event => seen.push("PROBLEM " + event.message));

  all("nav tbody tr").forEach((row, i) => {
    row.click();
    dispatchEvent(new HashChangeEvent("hashchange"));
    const note = text => seen.push(i + " " + text);
    note("shown " + document.querySelector("nav [aria-current] a").textContent);
    for (const node of all("main h1, .notice, .tiles section, .chips, main h3, summary")) note(node.textContent);
    note("charts " + all("main svg").length);
    note("bars hold " + all(".bar").reduce((sum, bar) => sum + parseInt(bar.textContent), 0));
    for (const node of all("main svg g title")) note(node.textContent);
    for (const node of all("main svg *"))
      if (Array.from(node.attributes).some(a => /NaN|Infinity|undefined/.test(a.value))) note("PROBLEM " + node.tagName);
    if (!document.getElementById("configurations")) return;

    note("at first " + column(1));
    note(document.querySelector(".pager").firstChild.textContent);
    press(".pager button", "Last");
    note(document.querySelector(".pager").firstChild.textContent + " " + column(1));
    all("#configurations th").forEach((head, index) => {
      for (let times = 0; times < 2; times++) {
        head.firstChild.click();
        note(head.textContent + " " + head.ariaSort + " " + column(index));
      }
    });
    for (const button of all("#configurations td button")) button.click();
    for (const node of all(".reason")) note("reason " + node.textContent);
    note("foreign elements " + all("img, iframe, i").length + ", scripts " + all("script").length);
  });
  document.body.textContent = "\n" + seen.join("\n") + "\nprobe done, injected: " + window.injected;
}
