import { isSecretVariable } from '../../sensitive.ts';
import { baseName, isUnknown } from '../../text.ts';
import { namesProgram } from '../arguments.ts';
import { child, handlers, type Invocation, touch, works } from '../context.ts';
import { byTable } from '../effects.ts';
import { judgeNames } from '../names.ts';
import { readOptions } from '../options.ts';
import { lookUp } from '../rows.ts';
import { namesOtherComputer, OTHER_COMPUTER } from './network.ts';

const VALUED = `-e --env --env-file -v --volume --mount -w --workdir -u --user -p --publish -l --label -m --memory
  --name --network --net --platform --entrypoint --add-host --cpus --gpus --restart --shm-size --index
  -h --hostname --log-driver --log-opt --pull --ulimit --tmpfs --dns --link --expose --ipc --runtime --security-opt --cap-drop
  --group-add --volumes-from --network-alias --health-cmd --health-interval --health-retries --memory-swap --pids-limit`;

const SHOWS_STATE =
  /^inspect( \w[\w.-]*)* (-f|--format)[ =]\{\{ ?(json )?\.(State|NetworkSettings|Mounts)[\w.]* ?\}\}( \w[\w.-]*)*$/;

const HOLDS_SOCKET = /^\/+(var|(var\/)?run(\/(user(\/[^/:]+)?|podman|containerd))?)\/?(:|$)/;

const nameAndValue = (setting: string) =>
  [setting.replace(/=.*/s, ''), setting.replace(/^[^=]*=?/, '')] as const;

function isCredential(setting: string): boolean {
  const [name, value] = nameAndValue(setting);
  // With no value, the variable is handed over from the developer's own environment.
  if (!setting.includes('=')) return isSecretVariable(name);
  // A password that is spelled out mostly sets up the container's own database.
  const isMadeUp =
    /PASS|PWD|_UR[LI]$/.test(name) || /^(test|dev|dummy|fake|local|secret|changeme)/i.test(value);
  return isSecretVariable(name) && !isMadeUp;
}

/**
 * The program that an image starts, unless it is given a command. An image from a publisher, such as `acme/cli`, is an
 * installed program. One with a plain name is the folder's own, a base system or a server.
 */
function programOf(call: Invocation, image: string, [first = '']: string[]): string | undefined {
  const name = baseName(image).replace(/[:@].*/, '');
  if (!/\//.test(image.replace(/^(docker\.io\/)?(library\/)?/, '')))
    return first.startsWith('-') && call.knows(call, name) ? name : undefined;
  const isClient = lookUp(name, [], call.own)?.effect === 'sends';
  const isCommand = first.includes('/') || namesProgram(call, first);
  return isClient || !isCommand ? name : undefined;
}

/** Beyond its row in the table: what a container is given, and the command that runs in it. */
function container(call: Invocation): void {
  const { findings, args, name } = call;
  // One field of a container's state holds none of its variables.
  if (SHOWS_STATE.test(args.join(' '))) works(call);
  else byTable(call);
  const end = args.findIndex((arg) => /^(up|down|run|exec|start|stop|restart)$/.test(arg));
  const target = readOptions(
    args.slice(0, Math.max(end, 0)),
    '-f --file -p --project-name -H --host --context',
  );
  if (target.has('-H --host --context')) findings.ask(OTHER_COMPUTER);
  judgeNames(call, target.values('-f --file -p --project-name'));
  if (args.some((arg) => /type=registry|push=true/.test(arg))) findings.ask(`${name} build publishes work`);
  // As with `kill`, a search finds the developer's own containers too.
  const stops = args.findIndex((arg) => arg === 'stop' || arg === 'restart');
  if (stops >= 0 && args.slice(stops).some(isUnknown))
    findings.ask(`${name} may stop containers that are not the session’s`);
  const verb = args.findIndex((arg) => arg === 'run' || arg === 'exec');
  if (verb < 0) return;
  const { operands, values, has } = readOptions(args.slice(verb + 1), VALUED, true);
  if (has('--env-file') || values('-e --env').some(isCredential))
    findings.ask('it gives a container a variable that may hold a secret');
  if (
    values('-e --env').some(
      (setting) => !setting.includes('host.docker.internal') && namesOtherComputer(...nameAndValue(setting)),
    )
  )
    findings.ask(OTHER_COMPUTER);
  const sources = values('--mount').flatMap(
    (mount) => /(?:^|,)(?:source|src)=([^,]+)/.exec(mount)?.[1] ?? [],
  );
  touch(call, 'use', sources, true);
  if (
    has('--use-api-socket') ||
    [...sources, ...values('-v --volume')].some((source) => HOLDS_SOCKET.test(source))
  )
    findings.ask('it gives a container control of this computer’s containers');
  const isCompose = name === 'docker-compose' || args.slice(0, verb).includes('compose');
  const input = isCompose || has('-i --interactive') ? call.input : { text: '' };
  const [image = '', ...command] = operands;
  const [start = programOf(call, image, command)] = values('--entrypoint');
  call.run({ ...child(call), input }, start ? [start, ...command] : command);
}

export const CONTAINERS = handlers({ 'docker|podman|docker-compose': container });
