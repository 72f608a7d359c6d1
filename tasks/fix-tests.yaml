# yaml-language-server: $schema=../docs/task.schema.json
# Repairs the demo project. For your own, `test` is all that a task needs.
workdir: fixtures/demo/project
test: node --test
