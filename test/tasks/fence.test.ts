import { randomUUID } from 'node:crypto';
import postgres from 'postgres';
import { expect, onTestFinished, test } from 'vitest';
import { postgresAvailable } from '../support/database.ts';
import { startWorld, until } from '../support/world.ts';

const WORKERS = 32;

test.skipIf(!postgresAvailable)(
  'with 32 workers on two processes, no claim succeeds after a control’s reply',
  async () => {
    const world = await startWorld({ database: 'postgres', config: { agents: { biller: { lease: '1h' } } } });
    const replicas = [world.replicas[0], await world.addReplica({ process: true })];
    const agents = replicas.map((via) => world.agent('biller', via));

    for (const [round, verb] of ['pause', 'cancel', 'pause', 'cancel'].entries()) {
      const task = await world.biller.startTask();
      const won = [];
      let replied = false;
      const workers = Array.from({ length: WORKERS }, async (_, index) => {
        const agent = agents[index % 2];
        for (let late = 0; late < 3; ) {
          const submission = { ...task.within, args: { invoice: randomUUID(), amount: 5 } };
          const call = index % 4 < 2 ? await agent.submit(submission) : undefined;
          const sentLate = replied;
          const claim = await (call?.http === 201
            ? agent.claim(call)
            : agent.submit({ ...submission, claim_id: 'attempt-1' }));
          if (claim.state === 'running') won.push({ sentLate });
          if (sentLate) late++;
        }
      });
      await until(() => expect(won.length).toBeGreaterThan(100));
      // The simulator fails a command whose ack takes more than three seconds.
      await world.chat.as('ana').type('billing', `${verb} ${task.ref}`, { via: replicas[round >> 1] });
      replied = true;
      await Promise.all(workers);

      expect(won.filter(({ sentLate }) => sentLate)).toEqual([]);
      const history = await world.history(task.ref);
      const stoppedAt = history.indexOf(verb === 'pause' ? 'hold.placed' : 'task.cancel_requested');
      expect(history.lastIndexOf('call.running')).toBeLessThan(stoppedAt);
    }
  },
);

test.skipIf(!postgresAvailable)(
  'while one agent’s fence is held, only its own writes wait, and none is lost',
  async () => {
    const world = await startWorld({ on: [], database: 'postgres' });
    const listing = { tool: 'invoices.list', args: {}, claim_id: 'attempt-1' };
    const task = await world.biller.startTask();
    const frozen = postgres(world.env.DATABASE_URL, { max: 1 });
    onTestFinished(() => frozen.end());
    await frozen`select pg_advisory_lock(2, hashtext('biller'))`;

    const held = [
      world.biller.submit(listing),
      world.biller.post(`${task.path}/heartbeat`, { lease: task.lease }),
    ];
    await until(async () =>
      expect(
        await world.sql(
          'select 1 from pg_locks where not granted and database = (select oid from pg_database where datname = current_database())',
        ),
      ).toHaveLength(1),
    );
    expect(await world.agent('helper').submit(listing)).toMatchObject({ state: 'running' });
    expect(await world.sql("select 1 from calls where agent = 'biller'")).toEqual([]);

    await frozen`select pg_advisory_unlock_all()`;
    expect(await Promise.all(held)).toMatchObject([{ state: 'running' }, { state: 'running', signal: null }]);
  },
);
