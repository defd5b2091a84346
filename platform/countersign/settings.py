"""Production settings, the only ones there are. This file alone knows which size is running."""

import os
from pathlib import Path
from typing import Any

import dj_database_url
import rest_framework

from countersign import environment

DATA_DIR = environment.data_dir()
DATABASE_URL, REDIS_URL = environment.servers()
SECRET_KEY, *SECRET_KEY_FALLBACKS = environment.secret_keys(DATA_DIR)
PUBLIC_URL = environment.public_url()
MAIL_SERVER = environment.mail_server()
PRIVATE_HOSTS = environment.private_hosts()
LOCAL_REPO_ROOTS = environment.repo_roots()
COMMAND_MEMORY = environment.number("COMMAND_MEMORY_MB", 2048, least=16, most=2**24) * 2**20
COMMAND_PROCESSES = environment.number("COMMAND_PROCESSES", 1024, least=8, most=2**20)
COMMAND_DISK = environment.number("COMMAND_DISK_MB", 4096, most=2**24) * 2**20
SETUP_SECONDS = environment.number("SETUP_SECONDS", 900, most=86_400)
MOST_STEPS = environment.number("RUN_STEPS", 500)
TENANT_RUNS = environment.number("TENANT_RUNS", 50)
MEMBER_RUNS = environment.number("MEMBER_RUNS", 10)
REQUEST_RATE = environment.number("REQUEST_RATE", 100, most=100_000)
WORKER_JOBS = environment.number("WORKER_JOBS", 500, most=10_000)
LEASE_SECONDS = environment.number("LEASE_SECONDS", 12, least=3, most=3600)
DRAIN_SECONDS = environment.number("DRAIN_SECONDS", 8, most=3600)
DATABASE_CONNECTIONS = environment.number("DATABASE_CONNECTIONS", 10, least=2, most=1000)
CACHE_BYTES = environment.number("CACHE_MB", 10_240) * 2**20
CHECKPOINT_SECONDS = environment.number("CHECKPOINT_SECONDS", 60, most=86_400)
VERIFY_HOURS = environment.number("VERIFY_HOURS", 24, most=8760)
TOOL_FILES = environment.items("TOOL_FILES")
EMBEDDING_MODEL = environment.text("EMBEDDING_MODEL")
METRICS_TOKEN = environment.token("METRICS_TOKEN")
IS_CLUSTER = bool(DATABASE_URL)
RATE_STORE = REDIS_URL or "memory://"
LARGEST_BODY = DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20

DATABASES: dict[str, Any]
CHANNEL_LAYERS: dict[str, Any]
if IS_CLUSTER:
    DATABASES = {"default": dj_database_url.parse(DATABASE_URL)}
    _given = DATABASES["default"].get("OPTIONS", {})
    DATABASES["default"]["OPTIONS"] = {
        # A server that has vanished is noticed in seconds, and not after the kernel's quarter of an hour.
        "connect_timeout": 5,
        "keepalives_idle": 5,
        "keepalives_interval": 2,
        "tcp_user_timeout": 15_000,
        # Planning a small query costs more than running it, so each connection keeps the plans that it uses most.
        "server_side_binding": True,
        "prepare_threshold": 2,
        **_given,
        # A process that froze inside a transaction gives up its locks before its leases lapse.
        "options": f"-c idle_in_transaction_session_timeout={LEASE_SECONDS * 850} {_given.get('options', '')}",
        "pool": {
            "min_size": 1,
            "max_size": DATABASE_CONNECTIONS,
            "timeout": 120,  # a burst queues here. An outage is noticed apart, and sooner.
            "reconnect_timeout": 2,  # or its waits between tries would outlast the outage
        },
    }
    _patience = {"socket_timeout": 10, "socket_connect_timeout": 5, "health_check_interval": 15}
    CELERY_BROKER_URL = REDIS_URL
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {**_patience, "global_keyprefix": "countersign:"}
    CHANNEL_LAYERS = {
        "default": {
            "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
            "CONFIG": {"hosts": [{"address": REDIS_URL, **_patience}], "prefix": "countersign:"},
        }
    }
else:
    DATABASES = {
        "default": {
            "ENGINE": "countersign.sqlite",
            "NAME": DATA_DIR / "countersign.sqlite3",
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
            },
        }
    }
    CELERY_BROKER_URL = "memory://localhost/"
    CELERY_BROKER_TRANSPORT = "countersign.broker:Transport"
    CHANNEL_LAYERS = {}  # there is no other process to tell

CELERY_IMPORTS = [
    *("agents.tasks", "agents.erasing.orders", "agents.erasing.retention", "changes.receipts", "changes.repositories"),
    *("sandbox.checks", "sandbox.setups", "tenants.mail", "tenants.proving.verifying", "tenants.proving.webhook"),
    *("agents.knowledge.embedding", "agents.webhooks.delivering"),
    *(f"agents.triggers.{part}" for part in ("arrivals", "automations.tasks", "chat.tasks", "hosts.tasks")),
]
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_POOL = "threads"
CELERY_WORKER_CONCURRENCY = WORKER_JOBS + 8  # a spare thread answers a ring even when there is no room
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

DEBUG = False
ALLOWED_HOSTS = ["*"]  # nothing is mailed or cached by Host, and a foreign name gets no cookie
ROOT_URLCONF = "countersign.urls"
ASGI_APPLICATION = "countersign.asgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "Simplified Chinese")]  # of what Django and DRF say about a field
LOCALE_PATHS = [Path(rest_framework.__file__).with_name("locale")]
APPEND_SLASH = False

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.headless",
    "allauth.socialaccount",
    "guardian",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "audit",
    "tenants",
    "changes",
    "sandbox",
    "agents",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "countersign.web.headers.PolicyHeaders",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]

_PACKED = Path(__file__).parent / "workbench_dist"
WORKBENCH_DIR = _PACKED if _PACKED.is_dir() else Path(__file__).parents[2] / "frontend" / "dist"
STATIC_URL = "/static/"
SERVESTATIC_ROOT = WORKBENCH_DIR if WORKBENCH_DIR.is_dir() else None
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_ALLOW_UNSAFE_SYMLINKS = True  # it lists only the installed files, and resolving each slows the start
SERVESTATIC_IMMUTABLE_FILE_TEST = r"^/assets/"

AUTH_USER_MODEL = "tenants.User"
AUTHENTICATION_BACKENDS = [
    "allauth.account.auth_backends.AuthenticationBackend",
    "guardian.backends.ObjectPermissionBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
ANONYMOUS_USER_NAME = None
ACCOUNT_ADAPTER = "tenants.logins.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_RATE_LIMITS = False  # they would be counted in each process's memory: see tenants/throttling.py
ATTEMPTS_PER_ADDRESS = environment.number("LOGIN_ATTEMPTS", 50)
SOCIALACCOUNT_ADAPTER = "tenants.sso.transport.SocialAdapter"
HEADLESS_ONLY = True
HEADLESS_CLIENTS = ["browser"]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
# Anyone can send the X-Forwarded headers, so they count only where the operator says that a proxy sets them.
ALLAUTH_TRUSTED_PROXY_COUNT = environment.number("PROXIES", 0, least=0, most=10)
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if ALLAUTH_TRUSTED_PROXY_COUNT else None
CSRF_FAILURE_VIEW = "countersign.web.errors.csrf_failure"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "tenants.authentication.TokenAuthentication",
        "tenants.authentication.CookieAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["tenants.rates.WithinRate", "tenants.authentication.RoleAllows"],
    "DEFAULT_PARSER_CLASSES": ["countersign.web.conventions.Parser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "countersign.web.conventions.AlwaysJson",
    "DEFAULT_PAGINATION_CLASS": "countersign.web.conventions.Pages",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "countersign.web.schema.Schema",
    "EXCEPTION_HANDLER": "countersign.web.errors.handle",
    "UNICODE_JSON": False,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Countersign",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api",
    "OAS_VERSION": "3.1.0",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    "POSTPROCESSING_HOOKS": [],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}

_ON_TERMINAL = os.isatty(2)
_LEVELS = ("debug", "info", "warning", "error")
# On a terminal, a line for each request would scroll the first password away.
LOG_LEVEL = environment.choice("LOG_LEVEL", "warning" if _ON_TERMINAL else "info", among=_LEVELS).upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "lines": {
            "()": "countersign.monitoring.logs.Formatter",
            "secrets": [SECRET_KEY, *SECRET_KEY_FALLBACKS, METRICS_TOKEN],
            "readable": _ON_TERMINAL,
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "lines", "level": LOG_LEVEL}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},  # below that, libraries log payloads
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        **{floor: {"level": LOG_LEVEL} for floor in ("countersign", "agents", "sandbox", "changes", "tenants")},
    },
}
