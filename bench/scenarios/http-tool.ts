import { startProvider } from '../provider.ts';
import { compared, inTurns, type Study, timed } from '../scenario.ts';
import { AGENTS, argumentsFor, configWith, schema } from '../workload.ts';

const TOOL = 'payments.send';

export const httpTool: Study = {
  name: 'http-tool',
  async run(rig, seconds) {
    const origin = await startProvider(rig, (request, response) => {
      request
        .resume()
        .on('end', () => response.setHeader('content-type', 'application/json').end('{"state":"sent"}'));
    });
    const config = configWith({
      credentials: { payments: { owner: 'approver', env: 'PAYMENTS_TOKEN' } },
      tools: { [TOOL]: { schema, credential: 'payments', http: { url: `${origin}/payments` } } },
      rules: [{ tools: [TOOL], decision: 'allow' }],
    });
    const { url } = await rig.server(
      { ...(await rig.database()), PAYMENTS_TOKEN: 'sample-token-0123456789' },
      config,
    );
    const [agent, direct] = [url, origin].map((to) => rig.agent(to, AGENTS[0]));

    const side = (request: () => Promise<unknown>) => async () => ({
      'a call that Signoff runs': await timed(request),
    });
    const [times, others] = await inTurns(
      seconds / 2,
      side(() =>
        agent.post('/v1/calls?wait=10', agent.newCall(TOOL).call, { status: 201, state: 'completed' }),
      ),
      side(() => direct.post('/payments', argumentsFor(1), { status: 200, state: 'sent' })),
    );
    return compared(times, 'direct', others);
  },
};
