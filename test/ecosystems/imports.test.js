import assert from 'node:assert/strict';
import test from 'node:test';
import { importsOf } from '../../src/ecosystems/registry.ts';
import { SourceFiles } from '../../src/ecosystems/source-files.ts';

/** The first file is the importer, and exactly those marked `YES` must be found. */
const YES = 'wanted';
const CASES = {
  'JavaScript paths': {
    'test/a.js': `import a from '../a.js'; require("../b"); await import('../c'); export * from '..'; require('fs')`,
    'a.js': YES,
    'b.cjs': YES,
    'c/index.js': YES,
    'package.json': '{ "main": "./main" }',
    'main.js': YES,
    'index.js': '',
    'fs.js': '',
  },
  'TypeScript imported as .js, or from its build': {
    'test/a.ts': `import {\n a\n} from '../src/a.js';\nimport '../src/b.mjs';\nimport c from '../dist/c.js'`,
    'src/a.ts': YES,
    'src/b.mts': YES,
    'src/c.tsx': YES,
  },
  'path aliases, in an inherited configuration with comments': {
    'app/a.test.ts': `import '@core/sum'; import '#db'; import 'plain/x'; import '@/page'`,
    'app/tsconfig.json': '{ "extends": "../base", }',
    'base.json': '// Shared.\n{ "compilerOptions": { /* a */ "baseUrl": "libs", "paths": { "@core/*": ["core/*"] } } }',
    'app/package.json': '{ "imports": { "#db": { "node": "./db.js" } } }',
    'libs/core/sum.ts': YES,
    'libs/plain/x.ts': YES,
    'app/db.ts': YES,
    'app/src/page.tsx': YES,
  },
  'workspace packages': {
    'packages/app/a.test.js': `import '@acme/money'; import '@acme/money/round'; import 'left-pad'`,
    'packages/app/package.json': '{ "name": "app", "dependencies": { "@acme/money": "*" } }',
    'packages/cash/package.json':
      '{ "name": "@acme/money", "exports": { ".": "./dist/index.js", "./*": "./dist/ops/*.js" } }',
    'packages/cash/src/index.ts': YES,
    'packages/cash/src/ops/round.ts': YES,
  },
  'broken manifests': {
    'a.js': `import 'x'; import '#y'; import './b'`,
    'tsconfig.json': '{ "extends": "./tsconfig", "compilerOptions": { "paths": 3, "baseUrl": [] } }',
    'package.json': '{ "name": "x"',
    'b.js': YES,
  },
  Python: {
    'tests/test_a.py':
      'import os, json, shop.cart as c\nfrom shop import (\n  tax,  # why\n)\nfrom .helpers import x\nfrom . import more',
    'src/shop/__init__.py': YES,
    'src/shop/cart.py': YES,
    'src/shop/tax.py': YES,
    'src/shop/json.py': '',
    'tests/helpers.py': YES,
    'tests/more.py': YES,
    'conftest.py': YES,
  },
  Go: {
    'api/a_test.go': 'package api\nimport (\n\t"fmt"\n\tm "example.com/shop/internal/money"\n)',
    'go.mod': 'module example.com/shop\n',
    'api/handler.go': YES,
    'api/b_test.go': '',
    'internal/money/round.go': YES,
    'internal/money/deeper/x.go': '',
    'fmt/fmt.go': '',
  },
  'a Rust integration test': {
    'core/tests/a.rs':
      'mod util;\nuse my_shop::{cart::Cart, Total};\nuse std::fmt;\nfn f() { my_shop::tax::rate::of(); }',
    'core/Cargo.toml': '[package]\nname = "my-shop"\n',
    'core/tests/util/mod.rs': YES,
    'core/src/lib.rs': YES,
    'core/src/cart.rs': YES,
    'core/src/tax/rate.rs': YES,
    'core/src/fmt.rs': '',
  },
  'a Rust module': {
    'src/a/b.rs': 'use crate::c::C;\nuse super::d::D;\npub(crate) mod e;',
    'Cargo.toml': '',
    'src/c/mod.rs': YES,
    'src/a/d.rs': YES,
    'src/a/b/e.rs': YES,
  },
  Java: {
    'src/test/java/a/CartTest.java':
      'package a;\nimport b.*;\nimport static c.Tax.rate;\n// Unused\nclass CartTest { Cart c; Money m; }',
    'src/main/java/a/Cart.java': YES,
    'src/main/java/a/Unused.java': '',
    'src/main/java/b/Money.java': YES,
    'src/main/java/c/Tax.java': YES,
    'src/main/java/d/Cart.java': '',
  },
  C: { 'test/a.c': '#include <stdio.h>\n#include "sum.h"', 'include/sum.h': YES, 'src/sum.c': YES },
};

for (const [name, files] of Object.entries(CASES)) {
  test(name, async () => {
    const paths = Object.keys(files);
    const sources = new SourceFiles({ read: async (path) => Buffer.from(files[path]) }, '.', paths);
    const found = await importsOf(paths[0], sources);
    assert.deepEqual(found.sort(), paths.filter((path) => files[path] === YES).sort());
  });
}
