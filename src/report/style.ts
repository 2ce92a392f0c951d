import { html } from './html.ts';

export const STYLE = html`<style>
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1a2029; --soft: #5a6573; --line: #dfe3e8; --accent: #2b62c9; --good: #16756a; }
@media (prefers-color-scheme: dark) {
  :root { --page: #12161c; --card: #1b212a; --ink: #e8ecf1; --soft: #a0abb9; --line: #323b47; --accent: #7aa7f7; --good: #5fd0c1; }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 16px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
main { max-width: 62rem; margin: auto; padding: 1.5rem 1rem 2.5rem; display: grid; grid-template-columns: minmax(0, 1fr); gap: 1rem; }
h1 { font-size: 1.6rem; margin: 0; }
h2 { font-size: 1.1rem; margin: 0 0 .6rem; }
h3 { font-size: 1rem; margin: 0; }
p { margin: .3rem 0; }
ul { list-style: none; margin: 0; padding: 0; }
section, .tiles li { background: var(--card); border: 1px solid var(--line); border-radius: 10px; padding: 1rem 1.1rem; break-inside: avoid; }
.soft, .peak, .legend, .tiles span, .figures, summary, footer { color: var(--soft); font-size: .875rem; }
.tiles { display: grid; grid-template-columns: repeat(4, minmax(0, 1fr)); gap: 1rem; }
.tiles b { display: block; font-size: 1.7rem; line-height: 1.2; }
.tiles span { display: block; }
a { color: inherit; }
.tiles .alarm b { color: #d5452f; }
.pair { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 1rem; }
article { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: .4rem 1.5rem; border-top: 1px solid var(--line); margin-top: .8rem; padding-top: 1rem; }
.saving { color: var(--good); font-weight: 600; }
code, pre { font: .85rem/1.45 ui-monospace, monospace; }
pre { background: var(--page); border-radius: 6px; margin: 0; padding: .7rem .8rem; white-space: pre-wrap; text-indent: 4ch hanging each-line; user-select: all; }
.legend { display: flex; flex-wrap: wrap; gap: .1rem 1rem; margin-bottom: .6rem; }
.legend i { display: inline-block; width: .7rem; height: .7rem; border-radius: 2px; margin-right: .35rem; background: currentColor; }
.rows > li { display: flex; flex-wrap: wrap; gap: .3rem 1.5rem; border-top: 1px solid var(--line); padding: .6rem 0; }
.rows > li > div { flex: 1 1 20rem; min-width: 0; }
p + .rows, .waits li { margin-top: .7rem; }
.rows p, .waits p { margin: 0; }
.head { display: flex; justify-content: space-between; gap: 1rem; }
.head > :last-child { flex: none; font-variant-numeric: tabular-nums; }
.figures { display: grid; grid-template-columns: repeat(5, 1fr); gap: .5rem; flex: 0 1 23rem; text-align: right; white-space: nowrap; font-size: .75rem; }
.figures b { display: block; color: var(--ink); font-size: 1rem; font-weight: 400; font-variant-numeric: tabular-nums; }
summary { cursor: pointer; padding: .5rem 0; }
svg { display: block; width: 100%; }
rect { fill: currentColor; }
.bar { height: .7rem; margin: .25rem 0; border-radius: 3px; background: var(--page); }
.peak { border-bottom: 1px dashed var(--line); margin: 0; }
.days { height: 11rem; border-bottom: 1px solid var(--soft); }
.axis { height: 1.3rem; overflow: visible; fill: var(--soft); font-size: .75rem; text-anchor: middle; }
.approved { color: #2a9d8f; } .denied { color: #d5452f; } .edited { color: #9a62c7; } .expired { color: #e9a92c; }
.closed { color: #8d97a3; } .waiting { color: #8fc1ec; } .handled { color: #3b5ba5; } .plain { color: var(--accent); }
@media (max-width: 44rem) {
  .tiles { grid-template-columns: repeat(2, minmax(0, 1fr)); gap: .6rem; }
  .pair, article { grid-template-columns: minmax(0, 1fr); }
  .figures { text-align: left; }
}
</style>`;
