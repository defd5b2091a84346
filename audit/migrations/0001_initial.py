from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Head",
            fields=[
                ("tenant_id", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("seq", models.BigIntegerField(default=0)),
                (
                    "hash",
                    models.CharField(
                        default="0000000000000000000000000000000000000000000000000000000000000000", max_length=64
                    ),
                ),
                ("last_outside_runs", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Record",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("tenant_id", models.CharField(max_length=64)),
                ("seq", models.BigIntegerField()),
                ("time", models.CharField(max_length=27)),
                ("type", models.CharField(max_length=64)),
                ("actor", models.CharField(max_length=64)),
                ("run_id", models.CharField(max_length=64, null=True)),
                ("tool", models.CharField(max_length=64, null=True)),
                ("detail", models.TextField()),
                ("salt", models.CharField(max_length=32)),
                ("detail_digest", models.CharField(max_length=64)),
                ("prev_hash", models.CharField(max_length=64)),
                ("hash", models.CharField(max_length=64)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["tenant_id", "run_id", "seq"], name="audit_by_run_id"),
                    models.Index(fields=["tenant_id", "type", "seq"], name="audit_by_type"),
                    models.Index(fields=["tenant_id", "tool", "seq"], name="audit_by_tool"),
                ],
                "constraints": [models.UniqueConstraint(fields=("tenant_id", "seq"), name="audit_one_record_a_seq")],
            },
        ),
    ]
