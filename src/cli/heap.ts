import { constants, type NodeGCPerformanceDetail, PerformanceObserver } from 'node:perf_hooks';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const ROOMY_BYTES = 96 * 2 ** 20;
const GROWTH_PERCENT = { least: 8, most: 100 };

/**
 * By default V8 lets the heap grow to several times what is live, which thousands of held requests make large.
 * A small heap that is kept as tight is collected every second under load, for a fifth of the process's time.
 */
export function boundHeapGrowth(): void {
  function adjust() {
    const toRoomy = Math.round((ROOMY_BYTES / getHeapStatistics().used_heap_size - 1) * 100);
    const percent = Math.min(Math.max(toRoomy, GROWTH_PERCENT.least), GROWTH_PERCENT.most);
    setFlagsFromString(`--heap-growing-percent=${percent}`);
  }
  adjust();
  new PerformanceObserver((list) => {
    const kinds = list.getEntries().map((entry) => (entry.toJSON().detail as NodeGCPerformanceDetail).kind);
    if (kinds.includes(constants.NODE_PERFORMANCE_GC_MAJOR)) adjust();
  }).observe({ type: 'gc' });
}
