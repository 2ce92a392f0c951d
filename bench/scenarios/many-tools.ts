import { allowedCall } from '../cycles.ts';
import { compared, inTurns, type Study, timed } from '../scenario.ts';
import { configWith, schema } from '../workload.ts';

export const manyTools: Study = {
  name: 'many-tools',
  async run(rig, seconds) {
    /** No two tools share a schema or a condition, and the call is decided by the last rule. */
    async function serverWith(count: number) {
      const names = Array.from({ length: count }, (_, index) => `service-${index}.update`);
      const tools = names.map((name, index) => [
        name,
        {
          schema: {
            ...schema,
            properties: { ...schema.properties, [`option_${index}`]: { type: 'boolean' } },
          },
        },
      ]);
      const rules = names.map((name, index) => ({
        tools: [name],
        when: `args.amount < ${1000 + index}`,
        decision: 'allow',
      }));
      const { server, agents } = await rig.stage({
        config: configWith({ tools: Object.fromEntries(tools), rules }),
      });
      return async () => ({
        start: server.startMs,
        'an allowed call': await timed(() => allowedCall(agents[0], { tool: names.at(-1) })),
      });
    }
    const [times, others] = await inTurns(
      seconds / 2,
      await serverWith(rig.sized(1_000)),
      await serverWith(1),
    );
    return compared(times, '3 tools', others);
  },
};
