// The build puts the finished text in place of this file, which runs only when the source is run as it is.
import { bundlePage } from '../../.build/page.js';

export const { script, style } = await bundlePage();
