import type { Tool } from '../config/catalog.ts';
import {
  type Attempt,
  claimToRun,
  recordReading,
  rehearseClaim,
  rehearseEdit,
  rehearseSubmit,
  reportRun,
} from '../operations/calls/run.ts';
import { namesAnotherAgent, type Submitted, submitCall } from '../operations/calls/submit.ts';
import { askAboutNewPlan } from '../operations/calls/supersede.ts';
import { cachedCall, refreshCall } from '../operations/commit/facts.ts';
import type { Core } from '../operations/core/core.ts';
import { renewLogin } from '../operations/credentials/login.ts';
import type { JobOutcome, LeasedJob } from '../operations/outbox.ts';
import { refuseSecrets } from '../operations/secrets.ts';
import type { Call } from '../rules/calls/call.ts';
import { isOverdue } from '../rules/calls/lapse.ts';
import { SIGNOFF } from '../rules/changes.ts';
import type { Caller } from '../rules/facts.ts';
import type { SubmitRequest } from '../wire/calls.ts';
import { found, Problem } from '../wire/problems.ts';
import { reportExpired } from './credentials.ts';
import { LoginExpired, NotSent } from './errors.ts';
import { planOf, readBack } from './reads.ts';
import { type Execute, hasPlan, notSent, Sending } from './send.ts';
import { storable } from './storable.ts';

/** Lifting a hold starts what waited at once. This is for whatever else made a call wait. */
const LOOK_AGAIN_MS = 15_000;
const CRASHED: Attempt = { outcome: 'unknown', because: 'Signoff stopped while the call was under way' };

interface Executor {
  handles(tool: Tool): boolean;
  execute: Execute;
  /** Makes the plan of a tool that has no dry run, and may refuse with a Problem. It is not asked again. */
  describe?: ((args: SubmitRequest['args']) => unknown) | undefined;
}

/** Runs the tools whose credentials the agents never see. Every submission passes through it, for its dry run. */
export class Runner {
  readonly #executors: Executor[] = [];
  readonly #running = new Map<string, Promise<Call>>();

  constructor(private readonly core: Core) {}

  /** Lets another part run the tools that `handles` picks. */
  use(handles: Executor['handles'], execute: Execute, describe?: Executor['describe']): void {
    this.#executors.push({ handles, execute, describe });
  }

  /** Submits a call, with the plan from its tool's dry run. A call that would be refused gets no dry run. */
  async submit(caller: Caller, request: SubmitRequest, options?: { gateway?: boolean }): Promise<Submitted> {
    const { core } = this;
    const tool = core.rulebook.tools.find(request.tool);
    if (!this.#hasPlans(tool) || namesAnotherAgent(request, caller))
      return submitCall(core, caller, request, options);
    refuseSecrets(core, request);
    const plan = await this.#plan(tool, await rehearseSubmit(core, caller, request));
    return submitCall(core, caller, request, { ...options, plan });
  }

  /** The plan for a call with edited arguments. Undefined if its tool has no dry run, or they would be refused. */
  async planFor(call: Call, args: SubmitRequest['args']): Promise<unknown> {
    const tool = this.core.rulebook.tools.find(call.document.tool);
    return this.#hasPlans(tool) ? this.#plan(tool, await rehearseEdit(this.core, call, args)) : undefined;
  }

  /** Claims, runs, reports and verifies one allowed call. Throws the claim's refusal. Once `gone`, it claims nothing. */
  run(ref: string, gone?: AbortSignal): Promise<Call> {
    return this.#joinOrStart(ref, async () =>
      this.#run(found(await cachedCall(this.core, ref), 'call'), gone),
    );
  }

  /** The `run` job: does whatever the call still needs. */
  async resume({ subject: ref, first, dirty }: LeasedJob): Promise<JobOutcome | undefined> {
    const { core } = this;
    const call = await (first ? cachedCall(core, ref) : refreshCall(core, ref));
    if (!call) return undefined;
    const { state, terms } = call;
    try {
      if (state === 'allowed' && terms.runBy === 'signoff') await this.run(ref);
      else if (state !== 'running') await this.#joinOrStart(ref, () => this.#verify(call));
      else if (dirty && terms.runBy !== 'agent') await this.#joinOrStart(ref, () => this.#recover(call));
      // The gateway's run: the job stays leased for as long as this process is at it.
      else await this.#running.get(ref);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      if ((await refreshCall(core, ref))?.state === 'allowed')
        return { retryInMs: LOOK_AGAIN_MS, deferred: true };
    }
    return undefined;
  }

  #joinOrStart(ref: string, work: () => Promise<Call>): Promise<Call> {
    const running = this.#running.get(ref) ?? work().finally(() => this.#running.delete(ref));
    this.#running.set(ref, running);
    return running;
  }

  async #run(allowed: Call, gone: AbortSignal | undefined): Promise<Call> {
    const { core } = this;
    const refusal = await this.#checkPlan(allowed);
    if (gone?.aborted) return allowed;
    const call = await claimToRun(core, allowed);
    return this.#finish(call, refusal ?? (await this.#sending(call)?.start()));
  }

  /** A changed plan supersedes the call, so that its claim is refused. Returns why the plan could not be had. */
  async #checkPlan(call: Call): Promise<Attempt | undefined> {
    const { core } = this;
    // Another replica may have taken the call under a config that this one has yet to hear of.
    if (call.terms.dryRun) await core.pulse();
    const tool = this.#toolOf(call);
    if (!tool?.dry_run) return undefined;
    await rehearseClaim(core, call);
    let plan: unknown;
    try {
      plan = await planOf(core, call, tool);
    } catch (error) {
      return notSent(error);
    }
    if (!hasPlan(call, plan)) await askAboutNewPlan(core, call, plan);
    return undefined;
  }

  async #recover(call: Call): Promise<Call> {
    // After a long outage the provider may have forgotten the idempotency key.
    const sending = isOverdue(call, this.core.store.now()) ? undefined : this.#sending(call);
    return this.#finish(call, (await sending?.goOn(CRASHED)) ?? CRASHED);
  }

  async #finish(
    call: Call,
    attempt = notSent(new NotSent('The tool’s definition has changed')),
  ): Promise<Call> {
    const { core } = this;
    const credential = call.terms.tool?.credential;
    // The task is blocked first, so that an agent that hears of the failure finds it so.
    if (credential && attempt.loginExpired) await reportExpired(core, credential, call);
    const reported = await reportRun(core, call, { ...attempt, evidence: storable(core, attempt.evidence) });
    if (credential && attempt.outcome === 'succeeded') await renewLogin(core, credential, SIGNOFF);
    return this.#verify(reported);
  }

  async #verify(call: Call): Promise<Call> {
    if (!call.progress.checking) return call;
    return recordReading(this.core, call, await readBack(this.core, call, this.#toolOf(call)));
  }

  async #plan(tool: Tool, call: Call | undefined): Promise<unknown> {
    if (!call) return undefined;
    const describe = this.#executorOf(tool)?.describe;
    if (describe) return describe(call.document.args);
    try {
      return await planOf(this.core, call, tool);
    } catch (error) {
      if (!(error instanceof NotSent)) throw error;
      if (error instanceof LoginExpired && tool.credential)
        await reportExpired(this.core, tool.credential, call);
      throw new Problem(
        'plan_unavailable',
        `No plan could be made, so nothing was stored. ${error.message}.`,
      );
    }
  }

  #sending(call: Call): Sending | undefined {
    const tool = this.#toolOf(call);
    return tool && new Sending(this.core, call, tool, this.#executorOf(tool)?.execute);
  }

  #executorOf(tool: Tool): Executor | undefined {
    return this.#executors.find(({ handles }) => handles(tool));
  }

  #hasPlans(tool: Tool | undefined): tool is Tool {
    return tool !== undefined && Boolean(tool.dry_run ?? this.#executorOf(tool)?.describe);
  }

  /** Undefined once the definition is no longer the one that the call was allowed under. */
  #toolOf({ document, terms }: Call): Tool | undefined {
    const tool = this.core.rulebook.tools.find(document.tool);
    return tool?.digest === terms.tool?.digest ? tool : undefined;
  }
}
