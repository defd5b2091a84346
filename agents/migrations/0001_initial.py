import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import agents.memory.models
import tenants.models
import tenants.scoping


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("changes", "0001_initial"),
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="AllowedModels",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("model_ids", models.JSONField()),
                (
                    "repository",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.repository"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(max_length=200)),
                (
                    "kind",
                    models.CharField(choices=[("image", "Image"), ("text", "Text"), ("pdf", "Pdf")], max_length=8),
                ),
                ("size", models.IntegerField()),
                ("sha256", models.CharField(max_length=64)),
                ("media_type", models.CharField(max_length=32)),
                ("content", models.BinaryField()),
                ("width", models.IntegerField(default=0)),
                ("height", models.IntegerField(default=0)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Automation",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("old_secret_until", models.DateTimeField(null=True)),
                ("name", models.CharField(max_length=100)),
                (
                    "kind",
                    models.CharField(
                        choices=[("schedule", "Schedule"), ("push", "Push"), ("webhook", "Webhook")], max_length=16
                    ),
                ),
                ("branch", models.CharField(blank=True, max_length=255)),
                ("prompt", models.TextField()),
                (
                    "overlap",
                    models.CharField(
                        choices=[("skip", "Skip"), ("wait", "Wait"), ("allow", "Allow")], default="skip", max_length=8
                    ),
                ),
                ("profile_id", models.CharField(blank=True, max_length=24)),
                ("model_id", models.CharField(blank=True, max_length=24)),
                ("route_id", models.CharField(blank=True, max_length=24)),
                ("chat_id", models.CharField(blank=True, max_length=24)),
                ("channel", models.CharField(blank=True, max_length=100)),
                ("revision", models.IntegerField(default=0)),
                (
                    "pause_reason",
                    models.CharField(
                        blank=True,
                        choices=[("asked", "Asked"), ("failing", "Failing"), ("rights_lost", "Rights Lost")],
                        max_length=16,
                    ),
                ),
                ("failures", models.IntegerField(default=0)),
                ("problem", models.JSONField(null=True)),
                ("problem_since", models.DateTimeField(null=True)),
                ("check_at", models.DateTimeField(db_index=True, null=True)),
                ("cron", models.CharField(blank=True, max_length=200)),
                ("time_zone", models.CharField(blank=True, max_length=64)),
                ("next_at", models.DateTimeField(null=True)),
                ("paths", models.JSONField(default=list)),
                ("except_paths", models.JSONField(default=list)),
                ("seen_commit", models.CharField(blank=True, max_length=40)),
                ("skipped_commit", models.CharField(blank=True, max_length=40)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "old_secret",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="tenants.secret"
                    ),
                ),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.repository"
                    ),
                ),
                (
                    "secret",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="tenants.secret"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Backlog",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("commit", models.CharField(blank=True, max_length=64)),
                ("change_id", models.CharField(blank=True, max_length=24)),
                ("problem", models.JSONField(null=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "repository",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.repository"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ChatApp",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(max_length=100)),
                ("platform", models.CharField(choices=[("slack", "Slack"), ("feishu", "Feishu")], max_length=16)),
                ("api_url", models.CharField(max_length=2000)),
                ("app_id", models.CharField(blank=True, max_length=100)),
                (
                    "language",
                    models.CharField(choices=[("en", "English"), ("zh-CN", "Chinese")], default="en", max_length=8),
                ),
                ("saved_from", models.CharField(max_length=2000)),
                ("bot_id", models.CharField(blank=True, max_length=100)),
                ("quiet_until", models.DateTimeField(null=True)),
                ("problem", models.JSONField(null=True)),
                (
                    "api_secret",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="tenants.secret"
                    ),
                ),
                (
                    "default_repo",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="tenants.repository",
                    ),
                ),
                (
                    "signing_secret",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="tenants.secret"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Database",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(max_length=64)),
                ("description", models.CharField(blank=True, max_length=300)),
                ("kind", models.CharField(choices=[("postgresql", "Postgresql"), ("sqlite", "Sqlite")], max_length=16)),
                ("path", models.CharField(blank=True, max_length=2000)),
                ("host", models.CharField(blank=True, max_length=253)),
                ("port", models.PositiveIntegerField(default=5432)),
                ("dbname", models.CharField(blank=True, max_length=63)),
                ("user", models.CharField(blank=True, max_length=128)),
                (
                    "tls",
                    models.CharField(
                        choices=[("verify-full", "Verify Full"), ("require", "Require"), ("disable", "Disable")],
                        default="verify-full",
                        max_length=16,
                    ),
                ),
                ("ca_certificate", models.TextField(blank=True)),
                ("timeout_seconds", models.PositiveSmallIntegerField(default=15)),
                ("all_repos", models.BooleanField(default=False)),
                ("repo_ids", models.JSONField(default=list)),
                ("all_members", models.BooleanField(default=False)),
                ("member_ids", models.JSONField(default=list)),
                ("team_ids", models.JSONField(default=list)),
                (
                    "secret",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="tenants.secret"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("all_members", models.BooleanField(default=False)),
                ("name", models.CharField(max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[("markdown", "Markdown"), ("text", "Text"), ("pdf", "Pdf")], max_length=8
                    ),
                ),
                ("size", models.IntegerField()),
                ("sha256", models.CharField(max_length=64)),
                ("version", models.CharField(max_length=16)),
                ("room", models.IntegerField()),
                ("warning", models.TextField(blank=True)),
                ("updated_at", models.DateTimeField()),
                ("embedded_in", models.CharField(blank=True, max_length=16)),
                ("embedding", models.BooleanField(default=False)),
                ("problem", models.JSONField(null=True)),
                ("tried_at", models.DateTimeField(null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "payer",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DocumentGrant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="grants", to="agents.document"
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.team"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="DocumentVector",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("space", models.CharField(max_length=16)),
                ("digest", models.CharField(max_length=32)),
                ("values", models.BinaryField()),
                (
                    "document",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="agents.document",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Endpoint",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(max_length=100)),
                (
                    "api",
                    models.CharField(
                        choices=[
                            ("openai-chat", "Openai Chat"),
                            ("openai-responses", "Openai Responses"),
                            ("anthropic", "Anthropic"),
                            ("openai-embeddings", "Openai Embeddings"),
                            ("scripted", "Scripted"),
                        ],
                        max_length=32,
                    ),
                ),
                ("base_url", models.CharField(blank=True, max_length=2000)),
                ("model", models.CharField(max_length=200)),
                ("preset", models.CharField(blank=True, max_length=64)),
                ("quirks", models.JSONField(default=dict)),
                ("proxy", models.CharField(blank=True, max_length=300)),
                ("ca_certificate", models.TextField(blank=True)),
                ("context_window", models.PositiveIntegerField(null=True)),
                ("max_output_tokens", models.PositiveIntegerField(null=True)),
                ("sees_images", models.BooleanField(default=False)),
                ("prices", models.JSONField(null=True)),
                ("rating", models.PositiveSmallIntegerField(default=3)),
                ("reasoning_effort", models.CharField(blank=True, max_length=8)),
                ("is_default", models.BooleanField(default=False)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("script", models.JSONField(null=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Credential",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("destination", models.CharField(max_length=64)),
                ("place", models.PositiveIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[("key", "Key"), ("header", "Header"), ("proxy_login", "Proxy Login")], max_length=16
                    ),
                ),
                ("label", models.CharField(blank=True, max_length=100)),
                ("sealed", tenants.models.SealedField(blank=True)),
                (
                    "secret",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.secret"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
                (
                    "endpoint",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agents.endpoint"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("session_id", models.CharField(blank=True, max_length=24)),
                ("reason", models.CharField(blank=True, max_length=500)),
                (
                    "status",
                    models.CharField(
                        choices=[("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        default="running",
                        max_length=8,
                    ),
                ),
                ("problem", models.JSONField(null=True)),
                ("sessions", models.IntegerField(default=0)),
                ("records", models.BigIntegerField(default=0)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "member",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "ordered_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Hook",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("tool", models.CharField(blank=True, max_length=64)),
                ("capability", models.CharField(blank=True, max_length=16)),
                ("name", models.CharField(max_length=100)),
                ("when", models.CharField(choices=[("before", "Before"), ("after", "After")], max_length=8)),
                ("url", models.CharField(blank=True, max_length=2000)),
                ("command", models.JSONField(default=list)),
                ("timeout_seconds", models.PositiveSmallIntegerField(default=10)),
                (
                    "repository",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.repository",
                    ),
                ),
                (
                    "secret",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="tenants.secret"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LibrarySkill",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(max_length=64)),
                ("description", models.TextField()),
                ("hint", models.TextField(blank=True)),
                ("listed", models.BooleanField(default=True)),
                ("content", models.TextField()),
                ("files", models.JSONField(default=dict)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LinkCode",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("hash", models.CharField(max_length=64, unique=True)),
                (
                    "member",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="LinkedAccount",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("source_id", models.CharField(max_length=24)),
                ("source_name", models.CharField(max_length=100)),
                ("external_id", models.CharField(max_length=255)),
                ("label", models.CharField(max_length=255)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="McpServer",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(max_length=24)),
                ("url", models.CharField(blank=True, max_length=2000)),
                ("command", models.JSONField(default=list)),
                ("sees_files", models.BooleanField(default=False)),
                ("enabled", models.BooleanField(default=True)),
                ("repository_ids", models.JSONField(null=True)),
                ("timeout_seconds", models.PositiveSmallIntegerField(default=60)),
                ("revision", models.CharField(default=tenants.scoping.new_id, max_length=24)),
                ("checked_at", models.DateTimeField(null=True)),
                ("problem", models.JSONField(null=True)),
                ("warnings", models.JSONField(default=list)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="McpCredential",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                (
                    "secret",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.secret"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
                (
                    "server",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="credentials", to="agents.mcpserver"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="McpTool",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(max_length=64)),
                ("remote_name", models.TextField()),
                ("description", models.TextField()),
                ("schema", models.TextField()),
                ("digest", models.CharField(max_length=64)),
                ("listed", models.BooleanField(default=True)),
                (
                    "effect",
                    models.CharField(
                        choices=[("allow", "Allow"), ("ask", "Ask"), ("deny", "Deny")], default="ask", max_length=8
                    ),
                ),
                ("only_reads", models.BooleanField(default=False)),
                ("reviewed_digest", models.CharField(blank=True, max_length=64)),
                ("reviewed_description", models.TextField(blank=True)),
                ("reviewed_schema", models.TextField(blank=True)),
                (
                    "server",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tools", to="agents.mcpserver"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Memory",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("session_id", models.CharField(blank=True, db_index=True, max_length=24)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("proposed", "Proposed"),
                            ("private", "Private"),
                            ("offered", "Offered"),
                            ("published", "Published"),
                        ],
                        default="private",
                        max_length=16,
                    ),
                ),
                ("text", models.TextField()),
                ("sources", models.BinaryField(default=b"")),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "repository",
                    models.ForeignKey(
                        null=True,
                        on_delete=agents.memory.models.cascade_unless_held,
                        related_name="+",
                        to="tenants.repository",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="PolicySettings",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("matrix", models.JSONField(default=dict)),
                ("approval_seconds", models.PositiveIntegerField(default=86400)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("endpoint_id", models.CharField(max_length=24, unique=True)),
                ("until", models.DateTimeField()),
                ("code", models.CharField(max_length=64)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Route",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(max_length=100)),
                (
                    "order",
                    models.CharField(
                        choices=[("manual", "Manual"), ("cost", "Cost"), ("rating", "Rating"), ("latency", "Latency")],
                        default="manual",
                        max_length=16,
                    ),
                ),
                ("model_ids", models.JSONField()),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Profile",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(max_length=100)),
                ("description", models.CharField(blank=True, max_length=300)),
                ("instructions", models.TextField(blank=True)),
                ("tools", models.JSONField(null=True)),
                ("mode", models.CharField(max_length=8)),
                (
                    "endpoint",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="agents.endpoint"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
                (
                    "route",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="agents.route"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("waiting", "Waiting"),
                            ("succeeded", "Succeeded"),
                            ("failed", "Failed"),
                            ("stopped", "Stopped"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=16,
                    ),
                ),
                (
                    "parked_on",
                    models.CharField(
                        blank=True,
                        choices=[("approval", "Approval"), ("question", "Question"), ("subagents", "Subagents")],
                        max_length=16,
                    ),
                ),
                ("unattended", models.BooleanField(null=True)),
                ("goal", models.JSONField(null=True)),
                ("only_compacts", models.BooleanField(default=False)),
                ("first_seq", models.BigIntegerField()),
                ("origin_id", models.CharField(blank=True, max_length=24)),
                ("wanted", models.CharField(blank=True, max_length=64)),
                ("error_code", models.CharField(blank=True, max_length=64)),
                ("error_detail", models.TextField(blank=True)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "change",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="changes.change"
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agents.run"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Reply",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("cause", models.CharField(max_length=255)),
                ("number", models.BigIntegerField(null=True)),
                ("is_pull", models.BooleanField(default=False)),
                ("notice", models.TextField(blank=True)),
                ("comment_id", models.BigIntegerField(null=True)),
                ("attempted", models.CharField(blank=True, max_length=64)),
                ("told", models.CharField(blank=True, max_length=64)),
                ("failures", models.IntegerField(default=0)),
                ("done", models.BooleanField(default=False)),
                (
                    "member",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
                (
                    "tie",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="changes.tie"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agents.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ModelCall",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("session_id", models.CharField(blank=True, max_length=24)),
                ("member_id", models.CharField(blank=True, max_length=24)),
                ("repo_id", models.CharField(blank=True, max_length=24)),
                ("endpoint_id", models.CharField(max_length=24)),
                ("model", models.CharField(max_length=200)),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("step", "Step"),
                            ("summary", "Summary"),
                            ("embedding", "Embedding"),
                            ("test", "Test"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        choices=[("answered", "Answered"), ("failed", "Failed"), ("aborted", "Aborted")], max_length=16
                    ),
                ),
                ("error_code", models.CharField(blank=True, max_length=64)),
                ("iteration", models.IntegerField(default=0)),
                ("input_tokens", models.BigIntegerField()),
                ("cache_read_tokens", models.BigIntegerField()),
                ("cache_write_tokens", models.BigIntegerField()),
                ("output_tokens", models.BigIntegerField()),
                ("estimated", models.BooleanField(default=False)),
                ("cut_off", models.BooleanField(default=False)),
                ("prices", models.JSONField(null=True)),
                ("cost", models.CharField(blank=True, max_length=64)),
                ("microdollars", models.BigIntegerField(null=True)),
                ("femtodollars", models.IntegerField(null=True)),
                ("milliseconds", models.IntegerField()),
                ("first_token_ms", models.IntegerField(null=True)),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="calls", to="agents.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Firing",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("schedule", "Schedule"),
                            ("push", "Push"),
                            ("webhook", "Webhook"),
                            ("manual", "Manual"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        choices=[("started", "Started"), ("skipped", "Skipped"), ("failed", "Failed")], max_length=16
                    ),
                ),
                ("pending", models.BooleanField(default=False)),
                ("code", models.CharField(blank=True, max_length=64)),
                ("detail", models.TextField(blank=True)),
                ("due_at", models.DateTimeField(null=True)),
                ("missed", models.IntegerField(default=0)),
                ("commit", models.CharField(blank=True, max_length=40)),
                ("delivery_id", models.CharField(blank=True, max_length=200)),
                (
                    "automation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="agents.automation",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
                (
                    "run",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="firing", to="agents.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Section",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("place", models.IntegerField()),
                ("label", models.TextField()),
                ("text", models.TextField()),
                (
                    "document",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sections",
                        to="agents.document",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("fallback_ids", models.JSONField(default=list)),
                ("reasoning_effort", models.CharField(blank=True, max_length=8)),
                ("compaction_wanted", models.TextField(null=True)),
                ("context_tokens", models.IntegerField(default=0)),
                ("context_window", models.IntegerField(null=True)),
                ("call_in_flight", models.JSONField(null=True)),
                (
                    "mode",
                    models.CharField(choices=[("build", "Build"), ("plan", "Plan")], default="build", max_length=8),
                ),
                ("profile_name", models.CharField(blank=True, max_length=100)),
                ("instructions", models.TextField(blank=True)),
                ("tools", models.JSONField(null=True)),
                ("trigger", models.JSONField(null=True)),
                ("follower", models.CharField(blank=True, max_length=16)),
                ("title", models.CharField(blank=True, max_length=120)),
                ("shared", models.BooleanField(default=False)),
                ("archived", models.BooleanField(default=False)),
                ("deleted", models.BooleanField(default=False)),
                ("erased", models.BooleanField(default=False)),
                ("scripted", models.BooleanField(default=False)),
                ("busy", models.BooleanField(default=False)),
                ("forked_at", models.BigIntegerField(default=0)),
                ("last_seq", models.BigIntegerField(default=0)),
                ("prompted_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "change",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="changes.change"
                    ),
                ),
                (
                    "endpoint",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="agents.endpoint"
                    ),
                ),
                (
                    "forked_from",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="agents.session"
                    ),
                ),
                (
                    "last_run",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="agents.run"
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="agents.session",
                    ),
                ),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.repository"
                    ),
                ),
                (
                    "route",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="agents.route"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="session",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agents.session"),
        ),
        migrations.CreateModel(
            name="InboxItem",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[("steer", "Steer"), ("stop", "Stop"), ("review", "Review")], max_length=8
                    ),
                ),
                (
                    "when",
                    models.CharField(
                        choices=[("next_step", "Next Step"), ("now", "Now"), ("after_run", "After Run")],
                        default="next_step",
                        max_length=16,
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("about", models.BigIntegerField(default=0)),
                ("asks", models.BooleanField(default=False)),
                ("paths", models.JSONField(default=list)),
                ("attachments", models.JSONField(default=list)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agents.session"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("seq", models.BigIntegerField()),
                ("type", models.CharField(max_length=32)),
                ("time", models.DateTimeField()),
                ("run_id", models.CharField(blank=True, max_length=24)),
                ("iteration", models.IntegerField()),
                ("data", models.TextField()),
                ("private", models.TextField(blank=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="agents.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ChatThread",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("channel", models.CharField(max_length=100)),
                ("root", models.CharField(blank=True, max_length=100)),
                ("user", models.CharField(blank=True, max_length=100)),
                ("current", models.BooleanField(default=True)),
                ("from_seq", models.BigIntegerField(default=0)),
                (
                    "app",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="agents.chatapp",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agents.session"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ChatMessage",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("key", models.CharField(max_length=150)),
                ("channel", models.CharField(blank=True, max_length=100)),
                ("root", models.CharField(blank=True, max_length=100)),
                ("user", models.CharField(blank=True, max_length=100)),
                ("awaits", models.CharField(blank=True, max_length=24)),
                ("card", models.TextField(blank=True)),
                ("digest", models.CharField(max_length=64)),
                ("routine", models.BooleanField(default=False)),
                ("wanted_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_at", models.DateTimeField(null=True)),
                ("failures", models.IntegerField(default=0)),
                ("tried_at", models.DateTimeField(null=True)),
                ("external_id", models.CharField(blank=True, max_length=100)),
                (
                    "app",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="agents.chatapp",
                    ),
                ),
                (
                    "reader",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
                (
                    "thread",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="agents.chatthread",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agents.session"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AttachmentUse",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "attachment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="uses", to="agents.attachment"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="agents.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Approval",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("iteration", models.IntegerField()),
                ("calls_open", models.IntegerField()),
                ("call_id", models.TextField()),
                ("tool", models.CharField(max_length=64)),
                ("arguments", models.TextField()),
                ("edited_arguments", models.TextField(blank=True)),
                ("rule_ids", models.JSONField()),
                ("reason", models.TextField(blank=True)),
                ("approver", models.CharField(choices=[("member", "Member"), ("admin", "Admin")], max_length=8)),
                ("expires_at", models.DateTimeField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("approved", "Approved"),
                            ("denied", "Denied"),
                            ("expired", "Expired"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="waiting",
                        max_length=16,
                    ),
                ),
                (
                    "scope",
                    models.CharField(
                        choices=[("once", "Once"), ("session", "Session"), ("rule", "Rule")],
                        default="once",
                        max_length=8,
                    ),
                ),
                ("decided_at", models.DateTimeField(null=True)),
                ("comment", models.TextField(blank=True)),
                (
                    "decided_by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agents.run"),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agents.session"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Subagent",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("call_seq", models.BigIntegerField()),
                ("place", models.SmallIntegerField()),
                ("title", models.CharField(max_length=120)),
                ("task", models.TextField()),
                ("instructions", models.TextField()),
                ("read_only", models.BooleanField()),
                ("status", models.CharField(default="queued", max_length=16)),
                (
                    "run",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agents.run"),
                ),
                (
                    "session",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agents.session"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Template",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(max_length=64)),
                ("description", models.TextField(blank=True)),
                ("hint", models.TextField(blank=True)),
                ("text", models.TextField()),
                (
                    "member",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Thread",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("number", models.BigIntegerField(null=True)),
                ("is_pull", models.BooleanField()),
                ("failed_branch", models.CharField(blank=True, max_length=255)),
                (
                    "session",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agents.session"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
                (
                    "tie",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="changes.tie"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ToolRule",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("tool", models.CharField(blank=True, max_length=64)),
                ("capability", models.CharField(blank=True, max_length=16)),
                (
                    "effect",
                    models.CharField(choices=[("allow", "Allow"), ("ask", "Ask"), ("deny", "Deny")], max_length=8),
                ),
                ("role", models.CharField(blank=True, max_length=16)),
                ("conditions", models.JSONField(default=list)),
                (
                    "approver",
                    models.CharField(
                        choices=[("member", "Member"), ("admin", "Admin")], default="member", max_length=8
                    ),
                ),
                ("reason", models.CharField(blank=True, max_length=500)),
                (
                    "repository",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.repository",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Vector",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("space", models.CharField(max_length=16)),
                ("digest", models.CharField(max_length=32)),
                ("values", models.BinaryField()),
                (
                    "repository",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.repository",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WebAccess",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("hosts", models.JSONField(default=list)),
                ("search_url", models.CharField(blank=True, max_length=2000)),
                ("unlisted_results", models.BooleanField(default=False)),
                (
                    "search_secret",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="tenants.secret"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("old_secret_until", models.DateTimeField(null=True)),
                ("url", models.CharField(max_length=2000)),
                ("events", models.JSONField()),
                ("enabled", models.BooleanField(default=True)),
                ("failing_since", models.DateTimeField(null=True)),
                (
                    "old_secret",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="tenants.secret"
                    ),
                ),
                (
                    "secret",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="tenants.secret"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("event", models.CharField(max_length=32)),
                ("body", models.TextField()),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("delivered", "Delivered"), ("failed", "Failed")],
                        default="pending",
                        max_length=16,
                    ),
                ),
                ("attempts", models.JSONField(default=list)),
                ("failures", models.IntegerField(default=0)),
                ("due_at", models.DateTimeField(null=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="agents.webhook",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Arrival",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("source_kind", models.CharField(max_length=16)),
                ("source_id", models.CharField(max_length=24)),
                ("key", models.CharField(max_length=64)),
                ("event", models.CharField(blank=True, max_length=100)),
                ("payload", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("done", "Done"),
                            ("ignored", "Ignored"),
                            ("refused", "Refused"),
                            ("failed", "Failed"),
                        ],
                        default="pending",
                        max_length=8,
                    ),
                ),
                ("due_at", models.DateTimeField(null=True)),
                ("code", models.CharField(blank=True, max_length=64)),
                ("outcome", models.TextField(blank=True)),
                ("session_id", models.CharField(blank=True, max_length=24)),
                (
                    "member",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="tenants.member",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["source_id", "status", "created_at"], name="arrivals_of_a_source"),
                    models.Index(fields=["created_at"], name="arrivals_by_age"),
                ],
                "constraints": [models.UniqueConstraint(fields=("source_id", "key"), name="one_arrival_a_key")],
            },
        ),
        migrations.AddIndex(
            model_name="automation",
            index=models.Index(fields=["tenant", "created_at"], name="automations_of_a_tenant"),
        ),
        migrations.AddConstraint(
            model_name="chatapp",
            constraint=models.UniqueConstraint(fields=("tenant", "name"), name="one_chat_a_name"),
        ),
        migrations.AddConstraint(
            model_name="database",
            constraint=models.UniqueConstraint(fields=("tenant", "name"), name="one_database_a_name"),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(fields=["tenant", "created_at"], name="documents_of_a_tenant"),
        ),
        migrations.AddConstraint(
            model_name="documentvector",
            constraint=models.UniqueConstraint(fields=("document", "space", "digest"), name="one_vector_a_document"),
        ),
        migrations.AddConstraint(
            model_name="endpoint",
            constraint=models.UniqueConstraint(fields=("tenant", "name"), name="one_model_a_name"),
        ),
        migrations.AddIndex(
            model_name="erasure",
            index=models.Index(fields=["tenant", "created_at"], name="erasures_of_a_tenant"),
        ),
        migrations.AddIndex(
            model_name="hook",
            index=models.Index(fields=["tenant", "created_at"], name="hooks_of_a_tenant"),
        ),
        migrations.AddConstraint(
            model_name="libraryskill",
            constraint=models.UniqueConstraint(fields=("tenant", "name"), name="one_skill_a_name"),
        ),
        migrations.AddIndex(
            model_name="linkedaccount",
            index=models.Index(fields=["tenant", "created_at"], name="linked_accounts_of_a_tenant"),
        ),
        migrations.AddConstraint(
            model_name="linkedaccount",
            constraint=models.UniqueConstraint(fields=("source_id", "external_id"), name="one_member_an_account"),
        ),
        migrations.AddConstraint(
            model_name="mcpserver",
            constraint=models.UniqueConstraint(fields=("tenant", "name"), name="one_mcp_server_a_name"),
        ),
        migrations.AddConstraint(
            model_name="mcptool",
            constraint=models.UniqueConstraint(fields=("tenant", "name"), name="one_mcp_tool_a_name"),
        ),
        migrations.AddConstraint(
            model_name="policysettings",
            constraint=models.UniqueConstraint(fields=("tenant",), name="one_policy_a_tenant"),
        ),
        migrations.AddConstraint(
            model_name="route",
            constraint=models.UniqueConstraint(fields=("tenant", "name"), name="one_route_a_name"),
        ),
        migrations.AddConstraint(
            model_name="profile",
            constraint=models.UniqueConstraint(fields=("tenant", "name"), name="one_profile_a_name"),
        ),
        migrations.AddIndex(
            model_name="reply",
            index=models.Index(fields=["tie", "created_at"], name="replies_by_age"),
        ),
        migrations.AddConstraint(
            model_name="reply",
            constraint=models.UniqueConstraint(fields=("tie", "cause"), name="one_reply_a_cause"),
        ),
        migrations.AddIndex(
            model_name="modelcall",
            index=models.Index(fields=["endpoint_id", "time"], name="calls_of_a_model"),
        ),
        migrations.AddIndex(
            model_name="modelcall",
            index=models.Index(fields=["tenant", "time"], name="calls_by_time"),
        ),
        migrations.AddIndex(
            model_name="firing",
            index=models.Index(fields=["automation", "created_at"], name="firings_by_time"),
        ),
        migrations.AddIndex(
            model_name="firing",
            index=models.Index(condition=models.Q(("pending", True)), fields=["automation"], name="pending_firings"),
        ),
        migrations.AddConstraint(
            model_name="section",
            constraint=models.UniqueConstraint(fields=("document", "place"), name="one_section_a_place"),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("deleted", False), ("parent", None)),
                fields=["tenant", "prompted_at"],
                name="sessions_of_a_tenant",
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("deleted", False), ("parent", None)),
                fields=["tenant", "member", "prompted_at"],
                name="sessions_of_a_member",
            ),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("parent__isnull", False)), fields=["parent"], name="sessions_of_a_parent"
            ),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(fields=("session", "seq"), name="one_event_a_seq"),
        ),
        migrations.AddIndex(
            model_name="chatthread",
            index=models.Index(fields=["app", "channel", "root"], name="threads_by_place"),
        ),
        migrations.AddIndex(
            model_name="chatmessage",
            index=models.Index(
                condition=models.Q(("card", ""), _negated=True),
                fields=["app", "wanted_at"],
                name="unsent_chat_messages",
            ),
        ),
        migrations.AddIndex(
            model_name="chatmessage",
            index=models.Index(fields=["app", "external_id"], name="chat_messages_by_id"),
        ),
        migrations.AddConstraint(
            model_name="chatmessage",
            constraint=models.UniqueConstraint(fields=("app", "key"), name="one_message_a_key"),
        ),
        migrations.AddConstraint(
            model_name="attachmentuse",
            constraint=models.UniqueConstraint(fields=("session", "attachment"), name="one_use_a_session"),
        ),
        migrations.AddIndex(
            model_name="approval",
            index=models.Index(fields=["tenant", "status"], name="approvals_by_status"),
        ),
        migrations.AddIndex(
            model_name="template",
            index=models.Index(fields=["tenant", "name"], name="templates_by_name"),
        ),
        migrations.AddIndex(
            model_name="thread",
            index=models.Index(fields=["tie", "number"], name="threads_of_a_topic"),
        ),
        migrations.AddIndex(
            model_name="toolrule",
            index=models.Index(fields=["tenant", "created_at"], name="tool_rules_of_a_tenant"),
        ),
        migrations.AddIndex(
            model_name="vector",
            index=models.Index(fields=["repository", "id"], name="vectors_in_order"),
        ),
        migrations.AddConstraint(
            model_name="vector",
            constraint=models.UniqueConstraint(fields=("repository", "space", "digest"), name="one_vector_a_passage"),
        ),
        migrations.AddConstraint(
            model_name="webaccess",
            constraint=models.UniqueConstraint(fields=("tenant",), name="one_web_access_a_tenant"),
        ),
        migrations.AddIndex(
            model_name="webhook",
            index=models.Index(fields=["tenant", "created_at"], name="webhooks_of_a_tenant"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["webhook", "created_at"], name="deliveries_of_a_webhook"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(
                condition=models.Q(("status", "pending")), fields=["webhook", "due_at"], name="deliveries_due"
            ),
        ),
    ]
