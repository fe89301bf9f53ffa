// The contents stand open beside a wide page, and fold into a bar above a narrow one.
const contents = document.querySelector("nav details");
const wide = matchMedia("(min-width: 72rem)");
const foldContents = () => (contents.open = wide.matches);
foldContents();
wide.addEventListener("change", foldContents);
contents.querySelector("ul").addEventListener("click", foldContents);

// A link into a folded part unfolds it.
function unfoldTarget() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  const part = target?.closest("details");
  if (part) {
    part.open = true;
    target.scrollIntoView();
  }
}
unfoldTarget();
addEventListener("hashchange", unfoldTarget);

// Paper cannot unfold.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("main details:not([open])")];
  folded.forEach((part) => (part.open = true));
});
addEventListener("afterprint", () => folded.forEach((part) => (part.open = false)));

for (const button of document.querySelectorAll(".command button")) {
  button.addEventListener("click", async () => {
    const command = button.previousElementSibling;
    getSelection().selectAllChildren(command); // enough to copy by hand where the clipboard is closed
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  });
}
