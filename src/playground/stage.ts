import { z } from 'zod';
import { jsonObject } from '../wire/primitives.ts';
import type { Agents } from './agents.ts';
import type { Changes } from './changes.ts';
import type { ChatApp, Platform, Post, Scene, Screen, Setup } from './screen.ts';

/** A scene, and what the agents and people do in it. */
export interface Script extends Scene {
  play(stage: Stage): Promise<unknown>;
}

export type Apps = Record<Platform, ChatApp> & {
  slack: { openHome(person: string): Promise<unknown> };
  teams: { lookAtChat(person: string): Promise<unknown> };
};

const MOST_POSTS = 100;

const onBoth = <T>(make: (platform: Platform) => T) => ({ slack: make('slack'), teams: make('teams') });

function schemasFor({ people, channels, scenes, calls }: Setup) {
  const viewer = z.object({
    as: z.enum(people.map(({ name }) => name)),
    place: z.enum([...channels, 'direct', 'home', 'compare']),
  });
  const inApp = viewer.extend({ platform: z.enum(['slack', 'teams']) });
  const text = z.string();
  const gesture = z.discriminatedUnion('kind', [
    inApp.extend({
      kind: z.literal('press'),
      post: text,
      label: text,
      action: text,
      inputs: z.record(text, text),
    }),
    inApp.extend({ kind: z.literal('type'), text }),
    inApp.extend({ kind: z.literal('close') }),
    z.object({ kind: z.literal('play'), scene: z.enum(scenes.map(({ id }) => id)) }),
    z.object({
      kind: z.literal('ask'),
      agent: z.enum(calls.map(({ agent }) => agent)),
      tool: text,
      args: jsonObject,
    }),
  ]);
  return { viewer, gesture };
}

/** What each person sees and does, whichever page they do it on. */
export class Stage {
  readonly #schemas: ReturnType<typeof schemasFor>;
  #compared: { since: number; people: Setup['people'] } | undefined;

  constructor(
    readonly setup: Setup,
    readonly apps: Apps,
    readonly agents: Agents,
    /** The server, and its admin key. */
    readonly admin: { url: string; key: string },
    private readonly scripts: Script[],
    private readonly changes: Changes,
  ) {
    this.#schemas = schemasFor(setup);
  }

  /** Shows the viewer's screen now and after every change. Returns the way to stop. */
  watch(viewer: unknown, show: (screen: Screen) => void): () => void {
    const { as, place } = this.#schemas.viewer.parse(viewer);
    if (place === 'home') void this.apps.slack.openHome(as);
    const update = () => show(this.#screenOf(as, place));
    update();
    return this.changes.listen(update);
  }

  async act(given: unknown): Promise<{ notice?: string }> {
    const gesture = this.#schemas.gesture.parse(given);
    switch (gesture.kind) {
      case 'press':
        return { notice: await this.apps[gesture.platform].press(gesture.as, gesture.place, gesture) };
      case 'type':
        return { notice: await this.apps[gesture.platform].type(gesture.as, gesture.place, gesture.text) };
      case 'close':
        this.apps[gesture.platform].closeDialog(gesture.as);
        return {};
      case 'play': {
        const script = this.scripts.find(({ id }) => id === gesture.scene) as Script;
        for (const app of Object.values(this.apps))
          for (const { name } of this.setup.people) app.closeDialog(name);
        this.agents.begin(script.play(this));
        return {};
      }
      case 'ask':
        this.agents.begin(this.agents.ask(gesture));
        return {};
    }
  }

  /** From now on, `compare` shows all that reaches these people. Each is a name and their part. */
  compare(parts: Record<string, string>): void {
    const people = Object.entries(parts).map(([name, role]) => ({ name, role }));
    this.#compared = { since: Date.now(), people };
    this.changes.announce();
  }

  #screenOf(person: string, place: string): Screen {
    const count = (at: string) =>
      Math.max(...Object.values(onBoth((platform) => this.#received(platform, person, at).length)));
    return {
      panes: onBoth((platform) => ({
        posts: this.apps[platform].posts(person, place)?.slice(-MOST_POSTS),
        dialog: this.apps[platform].dialog(person),
      })),
      counts: Object.fromEntries(this.#conversations.map((at) => [at, count(at)])),
      log: this.agents.log,
      comparison: place === 'compare' ? this.#comparison() : undefined,
    };
  }

  get #conversations(): string[] {
    return [...this.setup.channels, 'direct'];
  }

  #received(platform: Platform, person: string, place: string): Post[] {
    return (this.apps[platform].posts(person, place) ?? []).filter(({ from }) => from === undefined);
  }

  #comparison(): Screen['comparison'] {
    const since = this.#compared?.since ?? 0;
    return this.#compared?.people.map((person) => ({
      ...person,
      panes: onBoth((platform) => {
        const app = this.apps[platform];
        const posts = this.#conversations
          .flatMap((place) => (app.posts(person.name, place) ?? []).map((post) => ({ ...post, place })))
          .filter(({ at = 0 }) => at >= since)
          .sort((a, b) => (a.at ?? 0) - (b.at ?? 0));
        return { posts, dialog: app.dialog(person.name) };
      }),
    }));
  }
}
