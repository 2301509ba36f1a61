# What the dumps do not say about the bundled servers. `npm run profiles` writes it into the profiles and the index.
# answersTo: other packages, images, modules and URLs under which the same makers publish the server.
# keywords: other words by which people look for it. note: why its dump may be partial or old.
# options: how its own options choose tools, where the dump does not show that.
atlassian-community: { answersTo: [ghcr.io/sooperset/mcp-atlassian], keywords: [jira, confluence] }
aws-documentation: { answersTo: [mcp/aws-documentation], keywords: [amazon] }
azure: { answersTo: [mcr.microsoft.com/azure-sdk/azure-mcp] }
brave-search: { answersTo: [mcp/brave-search] }
brave-search-legacy: { note: This package is archived. }
clickhouse: { keywords: [database] }
context7: { answersTo: [mcp.context7.com, mcp/context7], keywords: [docs] }
deepwiki: { keywords: [docs] }
everything: { answersTo: [mcp/everything, mcp-server-everything] }
exa: { answersTo: [mcp.exa.ai] }
fetch: { answersTo: [mcp/fetch] }
filesystem: { answersTo: [mcp/filesystem, mcp-server-filesystem], keywords: [files] }
git: { answersTo: [mcp/git] }
github: { answersTo: [github-mcp-server, api.githubcopilot.com], options: { whole: github-all } }
github-all:
  answersTo: [api.githubcopilot.com/mcp/x/all]
  note: Assembled from the repository's test snapshots, and not captured from a running server.
github-legacy: { answersTo: [mcp/github], note: This package is archived. }
gmail: { keywords: [google, email, mail] }
google-maps-legacy: { answersTo: [mcp/google-maps], note: This package is archived. }
grafana: { answersTo: [grafana/mcp-grafana, mcp-grafana] }
kubernetes-community: { keywords: [k8s] }
markitdown: { answersTo: [mcp/markitdown] }
memory: { answersTo: [mcp/memory, mcp-server-memory] }
microsoft-learn: { keywords: [docs] }
mongodb: { answersTo: [mongodb/mongodb-mcp-server, mcp/mongodb], keywords: [database] }
ms-365-community: { keywords: [microsoft, office, outlook, teams] }
neon: { keywords: [database, postgres] }
notion: { answersTo: [mcp/notion] }
playwright: { answersTo: [mcr.microsoft.com/playwright/mcp, mcp/playwright], keywords: [browser] }
postgres: { answersTo: [mcp/postgres], keywords: [database, postgresql] }
postgres-pro: { answersTo: [crystaldba/postgres-mcp], keywords: [database, postgresql] }
puppeteer: { answersTo: [mcp/puppeteer], keywords: [browser] }
redis: { answersTo: [mcp/redis], keywords: [database] }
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
terraform: { answersTo: [terraform-mcp-server] }
time: { answersTo: [mcp/time] }
