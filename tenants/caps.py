"""How many there may be of each thing that a caller can add.

Count after writing both the row and its audit record. The chain's lock then makes a tenant's writers take turns, so
racing requests cannot all slip in, and a refusal undoes the write.
"""

from dataclasses import dataclass

from tenants.problems import TooMany


@dataclass(frozen=True)
class Cap:
    code: str
    most: int
    refusal: str  # in which {} stands for `most`
    retry_after: int = 60

    def check(self, count: int) -> None:
        """`count` includes what is being added."""
        if count > self.most:
            detail = self.refusal.format(f"{self.most:,}")
            raise TooMany(self.code, detail, limit=self.most, retry_after=self.retry_after)


MEMBERS = Cap("too_many_members", 10_000, "A tenant may have {} members, invited ones too. An admin can remove some.")
TEAMS = Cap("too_many_teams", 1000, "A tenant may have {} teams. Remove one first.")
TOKENS = Cap("too_many_tokens", 1000, "A member may have {} tokens, expired ones too. Revoke one first.")
REPOSITORIES = Cap("too_many_repositories", 10_000, "A tenant may have {} repositories. Disconnect one first.")
PATH_RULES = Cap("too_many_path_rules", 1000, "A repository may have {} path rules. Use wider patterns.")
MODELS = Cap("too_many_models", 200, "A tenant may have {} models. Remove one first.")
ROUTES = Cap("too_many_routes", 200, "A tenant may have {} routes. Remove one first.")
MODEL_KEYS = Cap("too_many_keys", 20, "A model may have {} keys. Remove one first.")
MODEL_HEADERS = Cap("too_many_headers", 20, "A model may have {} extra headers. Remove one first.")
BUDGETS = Cap("too_many_budgets", 10_000, "A tenant may have {} budgets. Remove one first.")
DATABASES = Cap("too_many_databases", 50, "A tenant may have {} databases. Remove one first.")
TOOL_RULES = Cap("too_many_tool_rules", 2000, "A tenant may have {} tool rules. Use wider patterns.")
HOOKS = Cap("too_many_hooks", 20, "A tenant may have {} hooks. Let one cover more tools.")
MCP_SERVERS = Cap("too_many_mcp_servers", 20, "A tenant may have {} MCP servers. Remove one first.")
MCP_CREDENTIALS = Cap("too_many_credentials", 20, "An MCP server may have {} credentials. Remove one first.")
PROFILES = Cap("too_many_profiles", 200, "A tenant may have {} profiles. Remove one first.")
DOCUMENTS = Cap("too_many_documents", 2000, "A tenant may have {} documents. Remove one first.")
DOCUMENTS_MIB = Cap("too_much_knowledge", 64, "A tenant's documents may hold {} MiB of text. Remove some first.")
HOLDS = Cap("too_many_holds", 10_000, "A tenant may have {} legal holds. Release one first.")
SIGNING_KEYS = Cap("too_many_signing_keys", 1000, "A tenant may have {} audit keys, retired ones too.")

MEMORIES = Cap("too_many_memories", 2000, "A member may have {} memories. They can delete some in the Library.")
TEAM_MEMORIES = Cap("too_many_published", 2000, "A repository may have {} published memories. Unpublish one first.")
SKILLS = Cap("too_many_skills", 200, "The library may have {} skills. Remove one first.")
TEMPLATES = Cap("too_many_templates", 200, "A member may have {} templates, and so may the tenant. Remove one first.")

SESSIONS = Cap("too_many_sessions", 100_000, "A member may have {} sessions, archived ones too. Delete one first.")
QUEUED_RUNS = Cap("queue_full", 1000, "This tenant has {} runs in the queue. Wait for some to start, or stop some.", 30)
STEERS = Cap("too_many_steers", 200, "This session has {} steers waiting. Withdraw some, or wait for the agent.", 10)
UNSENT_ATTACHMENTS = Cap("too_many_uploads", 200, "You have {} uploads that are not sent. Each expires after a day.")
ATTACHED_MIB = Cap("too_much_attached", 4096, "A member's attachments may hold {} MiB. Delete sessions that have some.")
UNREAD_NOTES = Cap("too_many_notes", 20_000, "{} rejections and edits wait for the agent to read them. Prompt it.")

_MOVE_ON = "Each commit begins a new change, so have this one committed, or go on in a new session."
STAGED_FILES = Cap("too_many_files", 10_000, f"A change may have {{}} files, rejected ones too. {_MOVE_ON}")
STAGED_MIB = Cap("too_much_staged", 1024, f"A change may hold {{}} MiB, with its files' earlier versions. {_MOVE_ON}")
REVIEWS = Cap("too_many_reviews", 1000, f"A change may have {{}} batches of comments. {_MOVE_ON}")
CHECKS = Cap("too_many_checks", 10_000, f"A change may have {{}} checks. {_MOVE_ON}")
RUNNING_CHECKS = Cap("too_many_running_checks", 100, "This tenant has {} checks running. Wait for one to end.", 10)

ARRIVALS = Cap("too_many_deliveries", 10_000, "{} deliveries from this source wait to be handled. Send it again later.")
LINKED_ACCOUNTS = Cap("too_many_links", 100, "A member may have {} linked accounts. Unlink one first.")
WEBHOOKS = Cap("too_many_webhooks", 20, "A tenant may have {} webhooks. Remove one first.")
AUTOMATIONS = Cap("too_many_automations", 500, "A tenant may have {} automations. Delete one first.")
OWN_AUTOMATIONS = Cap("too_many_own_automations", 100, "A member may have {} automations. Delete one first.")
CHAT_APPS = Cap("too_many_chats", 20, "A tenant may have {} chat apps. Remove one first.")
CHAT_THREADS = Cap("too_many_threads", 50, "A session may show in {} threads. Go on with it in one of those.")
GIT_HOSTS = Cap("too_many_git_hosts", 50, "A tenant may have {} git hosts. Remove one first.")
REQUEST_KEYS = Cap("too_many_request_keys", 100_000, "A member may use {} idempotency keys in 24 hours. Send fewer.")
