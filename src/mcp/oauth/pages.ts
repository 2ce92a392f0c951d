import { hash } from 'node:crypto';
import { escapeUTF8 } from 'entities';
import { visible } from '../../audience/visible.ts';
import { ANY_AGENT, type App } from '../../rules/keys/login.ts';
import { LOOPBACK } from './addresses.ts';

const STYLE = `
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
main { max-width: 32rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.4rem }
dt { font-weight: 600 }
dd { margin: 0 0 .5rem }
.line { display: flex; gap: .75rem; align-items: center; justify-content: space-between; padding: .75rem;
  border: 1px solid GrayText; border-radius: .5rem }
.line code { font-size: 1.05rem; user-select: all }
button { font: inherit; padding: .5rem .9rem; flex: none }`;

/** Waits for the answer in chat, and then loads the page again, which redirects. */
const SCRIPT = `
for (const button of document.querySelectorAll('button'))
  button.onclick = () => navigator.clipboard.writeText(button.previousElementSibling.textContent)
    .then(() => { button.textContent = 'Copied'; });
const news = document.getElementById('news');
for (;;) {
  const { state } = await fetch(news.dataset.wait).then((answer) => answer.json()).catch(() => ({}));
  if (state === 'answered') location.reload();
  if (state === 'over') news.textContent = 'This code no longer works, or the browser keeps no cookies. Reload the page for a new one.';
  if (state === 'answered' || state === 'over') break;
  await new Promise((resolve) => setTimeout(resolve, 1000));
}`;

const sourceOf = (text: string) => `'sha256-${hash('sha256', text, 'base64')}'`;

export const PAGE_HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': `default-src 'none'; style-src ${sourceOf(STYLE)}; script-src ${sourceOf(SCRIPT)}; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`,
};

const literal = (text: string) => escapeUTF8(visible(text));

const page = (title: string, body: string) => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title} · Signoff</title>
<style>${STYLE}</style>
<main>
<h1>${title}</h1>
${body}
</main>
</html>
`;

const toType = (where: string, line: string) =>
  `<p>${where}</p>\n<p class="line"><code>${literal(line)}</code><button type="button">Copy</button></p>`;

export interface Consent {
  app: App;
  code: string;
  /** The slash command, such as `/signoff`. */
  command: string;
  /** The address that the page asks for news. */
  wait: string;
}

/** It says only what the request said, so it is the same whether or not there is such an agent. */
export function consentPage({ app, code, command, wait }: Consent): string {
  const { agent } = app.request;
  const isLocal = LOOPBACK.test(new URL(app.redirect).hostname);
  return page(
    'Connect an app as yourself',
    `<dl>
<dt>The app calls itself</dt><dd><bdi>${literal(app.name)}</bdi></dd>
${agent === ANY_AGENT ? '' : `<dt>It asks to act for you as the agent</dt><dd>${literal(agent)}</dd>`}
<dt>Afterwards you go to</dt><dd>${literal(app.redirect)}${isLocal ? '<br>That is a program on this computer. Go on only if you have just started it.' : ''}</dd>
</dl>
${toType('In Slack, type this and press <b>Connect</b>:', `${command} login ${code}`)}
${toType('In Teams, send this to Signoff and press <b>Connect</b>:', `login ${code}`)}
<p>The code works once, for ten minutes. Give it to nobody, and close this page if you did not ask to connect.</p>
<p id="news" role="status" data-wait="${literal(wait)}">This page goes on by itself once you have answered in chat.</p>
<noscript><p>Without JavaScript, reload it then.</p></noscript>
<script type="module">${SCRIPT}</script>`,
  );
}

export const errorPage = (message: string): string =>
  page('This app cannot connect', `<p>${literal(message)}</p>\n<p>Go back to the app and connect again.</p>`);
