import { baseName, isUnknown, TYPED, wordsOf } from '../../text.ts';
import { judgeArguments, namesProgram } from '../arguments.ts';
import { child, type Invocation } from '../context.ts';
import { runs } from '../effects.ts';
import { PYTHON_MODULES } from '../local.ts';
import { readOptions } from '../options.ts';
import { isLocalTool } from '../rows.ts';
import { isLoopback } from './network.ts';

const USUAL_PACKAGE = /^(app|main|src|lib|cli|server|scripts?|tools|tests?|examples?|benchmarks?)$/;
/** Where a package keeps its command line, so that `mlflow.cli` is the program `mlflow`. */
const ENTRY_POINT = /\.(_*(cli|cmd|cmdline|commands?|bin|console|shell|client|admin)|__main__)(\.|$)/;
/** Installed packages that act on a service. They have no row, since their names are often an option's value. */
const CLIENTS =
  wordsOf(`airflow awscli azure b2 boto boto3 botocore celery clearml comet_ml dagster datalad fabric google gslib
  huggingface_hub kaggle keyring kubernetes locust mlflow neptune openai paramiko prefect pyftpdlib pyngrok ray rq
  sagemaker sky snowflake wandb`);

/** The installed program that a module stands for, if any. Only the disk could tell for sure, so this goes by names. */
function programOf(call: Invocation, module: string): string | undefined {
  if (isUnknown(module) || call.knows(call, module.toLowerCase())) return module;
  const [top = ''] = module.split('.');
  const folder = baseName(call.findings.folder).toLowerCase().replaceAll('-', '_');
  if (PYTHON_MODULES.includes(module) || USUAL_PACKAGE.test(top)) return undefined;
  if ((namesProgram(call, top) && !isLocalTool(top)) || CLIENTS.includes(top)) return top;
  return top !== folder && (top === module || ENTRY_POINT.test(module)) ? top : undefined;
}

/** Judges what follows `python -m`. */
export function runsModule(call: Invocation, [module = '', ...args]: string[]): void {
  if (/^(code|asyncio)$/.test(module) && call.input.text === TYPED) call.findings.opensInput = true;
  const program = programOf(call, module);
  if (module === 'http.server') {
    if (!isLoopback(readOptions(args, '-b --bind').values('-b --bind').join()))
      call.findings.ask('it serves files to the network');
    runs(call, args);
  } else if (program === undefined) {
    runs(call, args);
    judgeArguments({ ...call, args }, module);
  } else call.run(child(call), [program, ...args]);
}
