.agent-run:
  image: node:26
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  before_script:
    - npm install --global "$AGENT_RUN_PACKAGE"

repair:
  extends: .agent-run
  parallel: 4
  cache:
    key: agent-run
    paths: [agent-run-results]
    policy: pull
  script:
    - apt-get update && apt-get install -y bubblewrap
    - >-
      agent-run agent-run.yaml --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"
      --history agent-run-results --out "shards/$CI_NODE_INDEX" --max-cost 5
  allow_failure: true # the digest gives the verdict
  artifacts:
    when: always
    paths: [shards]

digest:
  extends: .agent-run
  needs: [repair]
  cache:
    key: agent-run
    paths: [agent-run-results]
    policy: push
    when: always
  script:
    - agent-run report shards --out agent-run-results
  artifacts:
    when: always
    paths: [agent-run-results]
    reports:
      junit: agent-run-results/junit.xml
