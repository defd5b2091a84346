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
                ("detail", models.TextField(null=True)),
                ("salt", models.CharField(max_length=32, null=True)),
                ("detail_digest", models.CharField(max_length=64)),
                ("prev_hash", models.CharField(max_length=64)),
                ("hash", models.CharField(max_length=64)),
                ("subject", models.CharField(max_length=64, null=True)),
                ("erased_by", models.BigIntegerField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["tenant_id", "run_id", "seq"], name="audit_by_run_id"),
                    models.Index(fields=["tenant_id", "type", "seq"], name="audit_by_type"),
                    models.Index(fields=["tenant_id", "tool", "seq"], name="audit_by_tool"),
                    models.Index(fields=["tenant_id", "actor", "seq"], name="audit_by_actor"),
                    models.Index(fields=["tenant_id", "time", "seq"], name="audit_by_time"),
                    models.Index(
                        condition=models.Q(("tool__isnull", False)),
                        fields=["tenant_id", "type", "tool", "seq"],
                        name="audit_by_type_and_tool",
                    ),
                    models.Index(
                        condition=models.Q(("subject__isnull", False)),
                        fields=["tenant_id", "subject"],
                        name="audit_by_subject",
                    ),
                ],
                "constraints": [models.UniqueConstraint(fields=("tenant_id", "seq"), name="audit_one_record_a_seq")],
            },
        ),
        migrations.CreateModel(
            name="SignedTree",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("tenant_id", models.CharField(max_length=64)),
                ("size", models.BigIntegerField()),
                ("time", models.DateTimeField()),
                ("note", models.TextField()),
                ("frontier", models.TextField()),
                ("last_hash", models.CharField(max_length=64)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("tenant_id", "size"), name="audit_one_checkpoint_a_size")
                ],
            },
        ),
        migrations.CreateModel(
            name="Subtree",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("tenant_id", models.CharField(max_length=64)),
                ("end", models.BigIntegerField()),
                ("level", models.SmallIntegerField()),
                ("hash", models.CharField(max_length=64)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("tenant_id", "end", "level"), name="audit_one_subtree_a_span")
                ],
            },
        ),
    ]
