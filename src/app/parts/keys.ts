import { loginRoutes } from '../../api/logins.ts';
import { sweepKeys } from '../../operations/keys/keys.ts';
import type { PartMaker } from '../part.ts';

/** Personal keys and their logins. */
export const keys: PartMaker = ({ core, platforms }) => {
  async function whoLeft(accounts: string[]): Promise<string[]> {
    const left = Object.values(platforms).map(async (platform) => {
      const prefix = `${platform.name}:`;
      const users = accounts.filter((one) => one.startsWith(prefix)).map((one) => one.slice(prefix.length));
      return ((users.length > 0 && (await platform.whoLeft?.(users))) || []).map((user) => prefix + user);
    });
    return (await Promise.all(left)).flat();
  }
  const sweep = () => sweepKeys(core, whoLeft);
  return { routes: loginRoutes, sweeps: [{ name: 'keys', everySeconds: 5, run: sweep }], onConfig: sweep };
};
