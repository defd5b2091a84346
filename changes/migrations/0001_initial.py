import django.db.models.deletion
from django.db import migrations, models

import changes.models
import tenants.scoping


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("session_id", models.CharField(db_index=True, max_length=24)),
                ("branch", models.CharField(max_length=255)),
                ("base_commit", models.CharField(blank=True, max_length=40)),
                (
                    "status",
                    models.CharField(
                        choices=[("open", "Open"), ("committed", "Committed"), ("reverted", "Reverted")],
                        default="open",
                        max_length=16,
                    ),
                ),
                ("message", models.TextField(blank=True)),
                ("commit", models.CharField(blank=True, max_length=40)),
                ("revert_commit", models.CharField(blank=True, max_length=40)),
                ("revision", models.BigIntegerField(default=0)),
                ("whole_revision", models.BigIntegerField(default=0)),
                ("key", models.CharField(default=tenants.scoping.new_id, max_length=24)),
                ("accepted_sum", models.CharField(default="0", max_length=64)),
                ("staged_sum", models.CharField(default="0", max_length=64)),
                ("stored_bytes", models.BigIntegerField(default=0)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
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
            name="Blob",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("oid", models.CharField(max_length=40)),
                ("data", models.BinaryField()),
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
                    "change",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="changes.change",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ChangedFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("serial", models.IntegerField(default=0)),
                ("revision", models.BigIntegerField(default=0)),
                ("base_path", changes.models.PathField()),
                ("base_mode", models.IntegerField()),
                ("base_oid", models.CharField(max_length=40)),
                ("accepted_path", changes.models.PathField()),
                ("accepted_mode", models.IntegerField()),
                ("accepted_oid", models.CharField(max_length=40)),
                ("staged_path", changes.models.PathField()),
                ("staged_mode", models.IntegerField()),
                ("staged_oid", models.CharField(max_length=40)),
                (
                    "change",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="changes.change",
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
            name="Footprint",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("session_id", models.CharField(blank=True, max_length=24)),
                ("seq", models.BigIntegerField()),
                ("file_id", models.BigIntegerField(null=True)),
                ("state", models.TextField()),
                (
                    "change",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="changes.change"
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
            name="GitHost",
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
                        choices=[("github", "Github"), ("gitlab", "Gitlab"), ("gitea", "Gitea")], max_length=8
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("url", models.CharField(max_length=500)),
                ("label", models.CharField(max_length=50)),
                ("account_id", models.BigIntegerField()),
                ("account_name", models.CharField(max_length=255)),
                ("token_refused_at", models.DateTimeField(null=True)),
                ("resting_until", models.DateTimeField(null=True)),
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
            name="Intent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("branch", models.CharField(max_length=255)),
                ("pull_base", models.CharField(blank=True, max_length=255)),
                ("message", models.TextField()),
                ("commit", models.CharField(max_length=40)),
                ("parent", models.CharField(blank=True, max_length=40)),
                ("author", models.JSONField()),
                ("credits", models.JSONField()),
                ("signature", models.TextField()),
                ("busy_until", models.DateTimeField()),
                ("failed", models.BooleanField(default=False)),
                (
                    "actor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "change",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="intent", to="changes.change"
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
            name="Look",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.BigIntegerField(null=True)),
                ("seen", models.TextField(default="{}")),
                ("viewed", models.JSONField(default=dict)),
                (
                    "change",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="changes.change",
                    ),
                ),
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
            name="PullRequest",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("branch", models.CharField(max_length=255)),
                ("base", models.CharField(max_length=255)),
                ("number", models.BigIntegerField(null=True)),
                ("url", models.CharField(blank=True, max_length=2000)),
                ("ours", models.BooleanField(default=False)),
                ("comment_id", models.BigIntegerField(null=True)),
                ("closed", models.BooleanField(default=False)),
                ("revision", models.IntegerField(default=0)),
                ("published", models.IntegerField(default=0)),
                ("busy_until", models.DateTimeField(null=True)),
                ("failures", models.IntegerField(default=0)),
                ("problem", models.JSONField(null=True)),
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
            name="PullCommit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("asked", models.BooleanField()),
                ("checks", models.JSONField()),
                ("revision", models.IntegerField()),
                (
                    "change",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pull_commits", to="changes.change"
                    ),
                ),
                (
                    "committer",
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
                (
                    "pull_request",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="commits", to="changes.pullrequest"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("commit", models.CharField(db_index=True, max_length=40)),
                ("repo_id", models.CharField(max_length=24)),
                ("seq", models.BigIntegerField()),
                ("checkpoint", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("pushed", "Pushed"), ("refused", "Refused")],
                        default="pending",
                        max_length=8,
                    ),
                ),
                ("problem", models.JSONField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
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
            name="Review",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("message", models.TextField(blank=True)),
                ("comments", models.TextField()),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "change",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="changes.change"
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
            name="StoredHunk",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("public_id", models.CharField(db_index=True, max_length=20)),
                (
                    "decision",
                    models.CharField(
                        choices=[("pending", "Pending"), ("accepted", "Accepted"), ("rejected", "Rejected")],
                        max_length=16,
                    ),
                ),
                ("comment", models.TextField(blank=True)),
                ("place", models.TextField()),
                ("lines", models.BinaryField()),
                ("kind", models.CharField(max_length=8)),
                ("summary", models.TextField(blank=True)),
                ("patch", models.TextField(blank=True)),
                ("added", models.IntegerField()),
                ("removed", models.IntegerField()),
                ("sizes", models.JSONField(null=True)),
                ("conflict", models.BooleanField()),
                ("step", models.CharField(blank=True, max_length=64)),
                ("arrived", models.BigIntegerField()),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="hunks", to="changes.changedfile"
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
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Tie",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("remote_id", models.BigIntegerField()),
                ("path", models.CharField(max_length=500)),
                ("site", models.CharField(max_length=500)),
                ("hook_id", models.BigIntegerField(null=True)),
                ("hook_problem", models.JSONField(null=True)),
                ("heard", models.BooleanField(default=False)),
                ("forged_at", models.DateTimeField(null=True)),
                ("fix_pipelines", models.BooleanField(default=False)),
                (
                    "host",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="changes.githost"
                    ),
                ),
                (
                    "repository",
                    models.OneToOneField(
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
        migrations.AddField(
            model_name="pullrequest",
            name="tie",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="changes.tie"
            ),
        ),
        migrations.CreateModel(
            name="Waiver",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=tenants.scoping.new_id, editable=False, max_length=24, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("finding_id", models.CharField(max_length=20)),
                ("reason", models.TextField()),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.member"
                    ),
                ),
                (
                    "change",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="changes.change",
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
        migrations.AddIndex(
            model_name="change",
            index=models.Index(fields=["repository", "-created_at"], name="changes_of_a_repository"),
        ),
        migrations.AddConstraint(
            model_name="blob",
            constraint=models.UniqueConstraint(fields=("change", "oid"), name="one_blob_an_oid"),
        ),
        migrations.AddIndex(
            model_name="changedfile",
            index=models.Index(fields=["change", "revision"], name="files_by_revision"),
        ),
        migrations.AddIndex(
            model_name="footprint",
            index=models.Index(fields=["session_id", "seq"], name="footprints_by_step"),
        ),
        migrations.AddConstraint(
            model_name="githost",
            constraint=models.UniqueConstraint(fields=("tenant", "name"), name="one_git_host_a_name"),
        ),
        migrations.AddConstraint(
            model_name="look",
            constraint=models.UniqueConstraint(fields=("change", "member"), name="one_look_a_member"),
        ),
        migrations.AddConstraint(
            model_name="tie",
            constraint=models.UniqueConstraint(fields=("host", "remote_id"), name="one_tie_a_remote"),
        ),
        migrations.AddIndex(
            model_name="pullrequest",
            index=models.Index(fields=["tie", "branch"], name="pull_requests_by_branch"),
        ),
        migrations.AddConstraint(
            model_name="waiver",
            constraint=models.UniqueConstraint(fields=("change", "finding_id"), name="one_waiver_a_finding"),
        ),
    ]
