// Shows each page that the extension sends, keeps the scroll position and open sections, and reports clicks on sources.

const editor = globalThis.acquireVsCodeApi();
const all = (selector) => [...document.querySelectorAll(selector)];
const nameOf = (details) => details.querySelector('summary small').textContent.split(' ')[0];
let shown;

function draw(html) {
  const page = new DOMParser().parseFromString(html, 'text/html');
  const opened = new Set(editor.getState()?.opened);
  document.getElementById('own').textContent = page.querySelector('style').textContent;
  document.body.replaceChildren(...page.body.childNodes);
  for (const details of all('details')) details.open = opened.has(nameOf(details)) || all('details').length === 1;
  for (const source of all('[data-path]')) Object.assign(source, { role: 'link', tabIndex: 0 });
}

function follow(event) {
  const source = event.target.closest('[data-path]');
  if (source) {
    event.preventDefault();
    editor.postMessage({ kind: 'open', path: source.dataset.path, line: Number(source.dataset.line ?? 1) });
  }
  const anchor = event.target.closest('a[href^="#"]');
  if (anchor) document.getElementById(anchor.hash.slice(1)).closest('details').open = true;
}

/** VS Code keeps this state across a reload of the window. */
function remember(values) {
  editor.setState({ ...editor.getState(), ...values });
}

window.addEventListener('message', ({ data: { html, problem, subject } }) => {
  remember({ subject });
  if (html === undefined) document.body.textContent = problem;
  else if (html !== shown) draw(html);
  shown = html;
});
document.addEventListener('toggle', () => remember({ opened: all('details[open]').map(nameOf) }), { capture: true });
document.addEventListener('click', follow, { capture: true });
document.addEventListener('keydown', (event) => event.key === 'Enter' && follow(event));
editor.postMessage({ kind: 'ready' });
