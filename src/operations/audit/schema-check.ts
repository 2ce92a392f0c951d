import { digestOf } from '../../policy/digest.ts';
import type { StoredEvent } from '../../rules/audit/seal.ts';
import type { Call } from '../../rules/calls/call.ts';
import type { Db } from '../../store/database/index.ts';
import { configAt } from '../../store/records.ts';
import { readSchema } from '../../store/setup.ts';

/** Whether the schemas that calls point at are those that they were checked against. Quickest in the ledger's order. */
export class SchemaCheck {
  readonly #seen = new Set<string>();
  #policy: { version: number; digests: Map<string, string> } | undefined;

  constructor(private readonly db: Db) {}

  /** What is amiss, if anything. A damaged schema is reported for only the first of its calls. */
  async check({ ref, terms }: Call, first: StoredEvent): Promise<string | undefined> {
    if (!terms.tool) return undefined;
    const { name, schema } = terms.tool;
    // If neither the event nor that config names a schema, there is nothing to compare it with.
    const recorded = first.data?.schema ?? (await this.#digestsAt(terms.snapshot.policy_version)).get(name);
    if (recorded !== undefined && recorded !== schema)
      return `Call ${ref} names another schema than it had in event ${first.seq}.`;
    if (this.#seen.has(schema)) return undefined;
    this.#seen.add(schema);
    if (digestOf(await readSchema(this.db, schema)) === schema) return undefined;
    return `The schema of call ${ref} was changed or removed.`;
  }

  async #digestsAt(version: number): Promise<Map<string, string>> {
    if (this.#policy?.version !== version) {
      const digests = new Map<string, string>();
      for (const [name, { schema }] of Object.entries((await configAt(this.db, version))?.config.tools ?? {}))
        if (schema) digests.set(name, digestOf(schema));
      this.#policy = { version, digests };
    }
    return this.#policy.digests;
  }
}
