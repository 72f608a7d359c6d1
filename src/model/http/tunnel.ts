// The package is CommonJS, whose named exports the bundle keeps only for a static import. So this file is loaded late.
export { HttpsProxyAgent } from 'https-proxy-agent';
