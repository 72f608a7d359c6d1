import { loadTasks } from './data.ts';

document.body.append(...loadTasks().map(({ result }) => `${result.name}: ${result.verdict}\n`));
