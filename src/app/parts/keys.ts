import { loginRoutes } from '../../api/logins.ts';
import type { PlatformName } from '../../config/schema/people.ts';
import { sweepKeys } from '../../operations/keys/keys.ts';
import type { PartMaker } from '../part.ts';

/** Personal keys and their logins. */
export const keys: PartMaker = ({ core, platforms }) => {
  async function hasLeft(account: string): Promise<boolean> {
    const [platform, user = ''] = account.split(':') as [PlatformName, string?];
    return (await platforms[platform]?.hasLeft?.(user)) ?? false;
  }
  const sweep = () => sweepKeys(core, hasLeft);
  return { routes: loginRoutes, sweeps: [{ name: 'keys', everySeconds: 5, run: sweep }], onConfig: sweep };
};
