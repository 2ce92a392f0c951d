import type { Config } from './schema/index.ts';
import { asUserGroup, PLATFORMS, type PlatformName, type UserGroup } from './schema/people.ts';

type Ids = Partial<Record<PlatformName, string>>;

/**
 * Who is who. A person is known by their name in the config or, failing that, as `slack:U123`, which
 * no name can be. Such a person has rights only through a user group.
 */
export class Directory {
  readonly #people: Map<string, Ids>;
  readonly #groups: Map<string, Config['groups'][string]>;
  readonly #slackGroups: Record<string, string[]>;
  readonly #personAt: Map<string, string>;
  readonly #channelAt: Map<string, string>;

  constructor(config: Config, slackGroups: Record<string, string[]>) {
    this.#people = new Map(Object.entries(config.people));
    this.#groups = new Map(Object.entries(config.groups));
    this.#slackGroups = slackGroups;
    this.#personAt = byPlatformId(config.people);
    this.#channelAt = byPlatformId(config.channels);
  }

  personAt(platform: PlatformName, user: string): string {
    return this.personWith(`${platform}:${user}`);
  }

  /** The same for an account, such as `slack:U123`. */
  personWith(account: string): string {
    return this.#personAt.get(account) ?? account;
  }

  /** Those of the people whom the config names. */
  accounts(): string[] {
    return [...this.#personAt.keys()];
  }

  channelAt(platform: PlatformName, conversation: string): string | undefined {
    return this.#channelAt.get(`${platform}:${conversation}`);
  }

  isNamed(person: string): boolean {
    return this.#people.has(person);
  }

  idsOf(person: string): Ids {
    const platform = PLATFORMS.find((name) => person.startsWith(`${name}:`));
    return platform ? { [platform]: person.slice(platform.length + 1) } : (this.#people.get(person) ?? {});
  }

  userGroupOf(name: string): UserGroup | undefined {
    return asUserGroup(this.#groups.get(name));
  }

  /** The people and user groups that these names stand for. */
  expand(names: readonly string[]): string[] {
    const expanded = new Set<string>();
    for (const name of names) {
      const group = this.#groups.get(name);
      for (const member of Array.isArray(group) ? this.expand(group) : [name]) expanded.add(member);
    }
    return [...expanded];
  }

  peopleIn(names: readonly string[]): string[] {
    const people = new Set<string>();
    for (const name of this.expand(names)) {
      const group = this.userGroupOf(name);
      if (group)
        for (const user of this.#slackGroups[group.id] ?? []) people.add(this.personAt(group.platform, user));
      else if (this.isNamed(name) || name.includes(':')) people.add(name);
    }
    return [...people];
  }
}

function byPlatformId(entries: Record<string, Ids>): Map<string, string> {
  return new Map(
    Object.entries(entries).flatMap(([name, ids]) =>
      PLATFORMS.filter((platform) => ids[platform]).map(
        (platform) => [`${platform}:${ids[platform]}`, name] as const,
      ),
    ),
  );
}
