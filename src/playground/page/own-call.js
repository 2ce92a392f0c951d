/** @import { SampleCall, Setup } from '../screen.ts' */
import { byId, h } from './dom.js';

/**
 * The form with which a person makes an agent ask for anything.
 * @param {Setup} setup
 * @param {(call: SampleCall) => void} ask
 */
export function setUpOwnCall({ calls, curl, scenes }, ask) {
  const form = /** @type {HTMLFormElement} */ (byId('ask'));
  const { agent, tool, args } = /** @type {Record<'agent' | 'tool' | 'args', HTMLInputElement>} */ (
    /** @type {unknown} */ (form.elements)
  );
  const callsOfAgent = () => calls.filter((call) => call.agent === agent.value);
  /** @param {string[]} names */
  const options = (names) => [...new Set(names)].map((name) => h('option', '', name));

  function fillArguments() {
    args.value = JSON.stringify(callsOfAgent().find((call) => call.tool === tool.value)?.args ?? {}, null, 2);
    args.setCustomValidity('');
  }
  function fillTools() {
    tool.replaceChildren(...options(callsOfAgent().map((call) => call.tool)));
    fillArguments();
  }

  agent.append(...options(calls.map((call) => call.agent)));
  agent.onchange = fillTools;
  tool.onchange = fillArguments;
  args.oninput = () => args.setCustomValidity('');
  form.onsubmit = (event) => {
    event.preventDefault();
    try {
      ask({ agent: agent.value, tool: tool.value, args: JSON.parse(args.value) });
    } catch (error) {
      args.setCustomValidity(`This is not JSON: ${/** @type {Error} */ (error).message}`);
      args.reportValidity();
    }
  };
  fillTools();
  byId('curl').textContent = curl;
  byId('own').toggleAttribute('open', scenes.length === 0);
}
