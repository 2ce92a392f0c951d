import { isSecretVariable } from '../../sensitive.ts';
import { baseName, isUnknown } from '../../text.ts';
import { child, handlers, type Invocation, touch, works } from '../context.ts';
import { byTable } from '../effects.ts';
import { judgeNames } from '../names.ts';
import { readOptions } from '../options.ts';
import { OTHER_COMPUTER } from './network.ts';

const VALUED = `-e --env --env-file -v --volume --mount -w --workdir -u --user -p --publish -l --label -m --memory
  --name --network --net --platform --entrypoint --add-host --cpus --gpus --restart --shm-size --index`;

const SHOWS_STATE =
  /^inspect( \w[\w.-]*)* (-f|--format)[ =]\{\{ ?(json )?\.(State|NetworkSettings|Mounts)[\w.]* ?\}\}( \w[\w.-]*)*$/;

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
  // With no value, the variable is handed over from the developer's own environment.
  if (values('-e --env').some((setting) => !setting.includes('=') && isSecretVariable(setting)))
    findings.ask('it uses a variable that may hold a secret');
  const sources = values('--mount').flatMap(
    (mount) => /(?:^|,)(?:source|src)=([^,]+)/.exec(mount)?.[1] ?? [],
  );
  touch(call, 'use', sources, true);
  const isCompose = name === 'docker-compose' || args.slice(0, verb).includes('compose');
  const input = isCompose || has('-i --interactive') ? call.input : { text: '' };
  const [image = '', ...command] = operands;
  // Options alone go to the image's own program.
  const [program] = command[0]?.startsWith('-') ? [baseName(image).replace(/[:@].*/, '')] : [];
  const [start = program] = values('--entrypoint');
  call.run({ ...child(call), input }, start ? [start, ...command] : command);
}

export const CONTAINERS = handlers({ 'docker|podman|docker-compose': container });
