import { isUnder } from '../../config/agent-names.ts';
import { matchesOrigin, Origins } from '../../rules/audit/origins.ts';
import type { StoredEvent } from '../../rules/audit/seal.ts';
import { type Call, hasText } from '../../rules/calls/call.ts';
import { recordOf } from '../../rules/calls/record.ts';
import { isPrivate } from '../../rules/policy/past.ts';
import { findCall } from '../../store/calls.ts';
import type { Db } from '../../store/database/index.ts';
import { eventsMatching, milestonesOf } from '../../store/events.ts';
import { callsNamed, configAt, everyAgent } from '../../store/records.ts';
import { placeBefore } from '../../store/seals.ts';
import { readSchema } from '../../store/setup.ts';
import { findTask } from '../../store/tasks.ts';
import { isoTime } from '../../wire/primitives.ts';
import { Problem } from '../../wire/problems.ts';
import type { Core } from '../core/core.ts';
import { exported } from './export.ts';
import { SchemaCheck } from './schema-check.ts';

export type Dossier = Awaited<ReturnType<typeof dossierOf>>;

/** A replica's reading of the database's clock may be a little behind another's. */
const CLOCK_SLACK_MS = 60_000;

/** All that is known of one call, named by its ref or its `call_id`, without any text that is private. */
export async function dossierOf(core: Core, name: string, agent: string | undefined) {
  const { db } = core.store;
  const call = (await findCall(db, name)) ?? (await callWithId(core, name, agent));
  const { terms, progress } = call;
  const version = terms.snapshot.policy_version;
  const [events, policy, schema, hidden] = await Promise.all([
    eventsOf(db, call),
    configAt(db, version),
    terms.tool && readSchema(db, terms.tool.schema),
    isHidden(db, call),
  ]);
  const record = recordOf(call);
  const { call_id: _callId, ...decision } = record.decision;
  const { resource: _resource, tool: _tool, environment: _environment, ...snapshot } = record.snapshot;
  const resultHidden = hidden || progress.resultLabel?.level === 'private';
  const ofType = (...types: string[]) => events.filter(({ type }) => types.includes(type)).map(exported);
  return {
    ref: call.ref,
    agent: call.agent,
    task: call.task,
    tool: terms.tool?.name ?? null,
    state: call.state,
    state_reason: record.state_reason,
    digest: terms.digest,
    matches_ledger: await matchesLedger(db, call, events),
    private: hidden,
    schema: schema ?? null,
    ...(hidden
      ? { call: null, decision, snapshot }
      : {
          call: record.call,
          decision: record.decision,
          snapshot: record.snapshot,
          errors: record.errors,
          note: record.note,
          notes: record.notes,
        }),
    result: resultHidden ? record.result && { outcome: record.result.outcome } : record.result,
    policy: { version, activated_at: policy && isoTime(policy.activatedAt), config: policy?.config },
    seen: ofType('call.shown', 'call.reviewed'),
    // From the ledger, which is sealed, and not from the call's row, which is not.
    votes: ofType('call.voted', 'call.allowed', 'call.denied').flatMap(({ at, type, actor, data }) =>
      data?.platform
        ? { at, person: actor, vote: type === 'call.denied' ? 'deny' : 'approve', platform: data.platform }
        : [],
    ),
    events: events.map(exported),
  };
}

/** A private call's id is private too, so it finds nothing. */
async function callWithId(core: Core, callId: string, agent: string | undefined): Promise<Call> {
  const { db } = core.store;
  const refs = (await everyAgent(db))
    .filter((one) => isUnder(one, agent ?? one))
    .map((one) => core.refOf(one, callId));
  const matches: Call[] = [];
  for await (const calls of callsNamed(db, refs))
    for (const call of calls) if (!(await isHidden(db, call))) matches.push(call);
  const [only, another] = matches;
  if (!only) throw new Problem('not_found', 'No call has this ref or call_id.');
  if (!another) return only;
  const agents = matches.map((call) => call.agent).join(', ');
  throw new Problem('conflict', `Several agents have used this call_id: ${agents}. Name the agent.`);
}

const isHidden = async (db: Db, call: Call): Promise<boolean> =>
  isPrivate(call, call.task === null ? undefined : await findTask(db, { ref: call.task }));

async function eventsOf(db: Db, { ref, task, createdAt }: Call): Promise<StoredEvent[]> {
  const after = await placeBefore(db, createdAt - CLOCK_SLACK_MS);
  const events: StoredEvent[] = [];
  for await (const page of eventsMatching(db, after, { call: ref, task: task ?? undefined }))
    events.push(...page);
  return events;
}

/** Null for a call without its text, of which all that is left matches. */
async function matchesLedger(db: Db, call: Call, [first]: StoredEvent[]): Promise<boolean | null> {
  if (!first) return false;
  const earlier = call.task ? (await milestonesOf(db, call.task)).filter(({ seq }) => seq < first.seq) : [];
  const origin = new Origins().among([...earlier, first]).get(call.ref);
  if (!origin || !matchesOrigin(call, origin) || (await new SchemaCheck(db).check(call, first))) return false;
  return hasText(call) ? true : null;
}
