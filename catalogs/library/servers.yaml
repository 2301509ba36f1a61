# What the dumps do not say about the bundled servers. `npm run profiles` writes it into the profiles and the index.
# answersTo: other packages, images, modules and URLs under which the same makers publish the server.
#   Several words are a command, such as `ng mcp`, and match wherever a config's command line holds them.
# keywords: other words by which people look for it. note: why its dump may be partial or old.
# options: how its own options choose tools, where the dump does not show that.
# package: what it is published as, where the dump does not say.
angular: { answersTo: [ng mcp], options: { adds: [e, experimentaltool] } }
astro-docs: { keywords: [docs] }
atlassian: { answersTo: [mcp.atlassian.com/v1/mcp/authv2], keywords: [jira, confluence] }
atlassian-community: { answersTo: [ghcr.io/sooperset/mcp-atlassian], keywords: [jira, confluence] }
aws-documentation: { answersTo: [mcp/aws-documentation], keywords: [amazon] }
azure: { answersTo: [mcr.microsoft.com/azure-sdk/azure-mcp] }
azure-devops: { answersTo: [mcp-server-azuredevops], options: { narrows: [d, domains] } }
brave-search: { answersTo: [mcp/brave-search] }
brave-search-legacy: { note: This package is archived. }
claude-flow: { answersTo: ["@claude-flow/cli"], note: Captured without its optional dependencies. }
clickhouse: { keywords: [database] }
codegraph: { answersTo: [codegraph serve], note: Captured with no index built. Older versions list 5 to 8 tools. }
context7: { answersTo: [mcp.context7.com, mcp/context7], keywords: [docs] }
dbhub:
  answersTo: [bytebase/dbhub, dbhub]
  keywords: [database]
  note: Captured with one database. More databases add tools.
deepwiki: { keywords: [docs] }
everything: { answersTo: [mcp/everything, mcp-server-everything] }
exa: { answersTo: [mcp.exa.ai] }
fetch: { answersTo: [mcp/fetch] }
filesystem: { answersTo: [mcp/filesystem, mcp-server-filesystem], keywords: [files] }
firebase:
  answersTo: [firebase mcp, firebase experimental:mcp]
  keywords: [google]
  note: This is the least that it lists. Each Firebase product in a project adds tools.
  options: { adds: [only] }
gcloud: { keywords: [google] }
git: { answersTo: [mcp/git] }
github: { answersTo: [github-mcp-server, api.githubcopilot.com], options: { whole: github-all } }
github-all:
  answersTo: [api.githubcopilot.com/mcp/x/all]
  note: Assembled from the repository's test snapshots, and not captured from a running server.
github-legacy: { answersTo: [mcp/github], note: This package is archived. }
gmail: { keywords: [google, email, mail] }
google-developer-knowledge: { keywords: [docs] }
google-maps-legacy: { answersTo: [mcp/google-maps], note: This package is archived. }
grafana: { answersTo: [grafana/mcp-grafana, mcp-grafana] }
kubernetes-community: { keywords: [k8s] }
laravel-boost:
  answersTo: [artisan boost:mcp]
  keywords: [php]
  note: From a client's cache. Later versions have at least two more tools.
markitdown: { answersTo: [mcp/markitdown] }
mastra-docs: { keywords: [docs] }
memory: { answersTo: [mcp/memory, mcp-server-memory] }
microsoft-learn: { keywords: [docs] }
mongodb: { answersTo: [mongodb/mongodb-mcp-server, mcp/mongodb], keywords: [database] }
ms-365-community: { keywords: [microsoft, office, outlook, teams] }
neon: { keywords: [database, postgres] }
notion: { answersTo: [mcp/notion] }
pencil: { package: Pencil app, answersTo: [mcp-server-darwin-arm64 --app], note: From a client's cache. }
playwright: { answersTo: [mcr.microsoft.com/playwright/mcp, mcp/playwright], keywords: [browser] }
postgres: { answersTo: [mcp/postgres], keywords: [database, postgresql] }
postgres-pro: { answersTo: [crystaldba/postgres-mcp], keywords: [database, postgresql] }
puppeteer: { answersTo: [mcp/puppeteer], keywords: [browser] }
redis: { answersTo: [mcp/redis], keywords: [database] }
ref: { answersTo: [api.ref.tools], keywords: [docs] }
resend: { keywords: [email, mail] }
sentry: { answersTo: [mcp.sentry.dev] }
sequential-thinking: { answersTo: [mcp/sequentialthinking] }
slack: { answersTo: [mcp/slack] }
sqlite: { answersTo: [mcp/sqlite], keywords: [database] }
supabase:
  answersTo: [mcp.supabase.com]
  keywords: [database, postgres]
  options:
    drops:
      projectref:
        [
          list_organizations,
          get_organization,
          list_projects,
          get_project,
          get_cost,
          confirm_cost,
          create_project,
          pause_project,
          restore_project,
        ]
  note: Captured without its docs feature, which needs the network.
svelte: { answersTo: ["@sveltejs/mcp"] }
task-master: { answersTo: [task-master-mcp], options: { adds: [taskmastertools] } }
terraform: { answersTo: [terraform-mcp-server] }
time: { answersTo: [mcp/time] }
