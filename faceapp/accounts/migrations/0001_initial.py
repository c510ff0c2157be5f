import uuid

import django.contrib.postgres.functions
import django.db.models.deletion
import django.db.models.functions.text
from django.conf import settings
from django.core.management import call_command
from django.db import migrations, models


def create_cache_table(apps: object, schema_editor: object) -> None:
    call_command("createcachetable", verbosity=0)


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                ("username", models.CharField(max_length=254, unique=True, verbose_name="sign-in name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="e-mail address")),
                ("student_id", models.CharField(blank=True, max_length=64, verbose_name="student number")),
                ("given_name", models.CharField(blank=True, max_length=150, verbose_name="given name")),
                ("family_name", models.CharField(blank=True, max_length=150, verbose_name="family name")),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("student", "Student"),
                            ("teacher", "Teacher"),
                            ("administrator", "Administrator"),
                        ],
                        default="student",
                        max_length=16,
                        verbose_name="role",
                    ),
                ),
                ("is_adult", models.BooleanField(default=False, verbose_name="adult")),
                ("is_active", models.BooleanField(default=True, verbose_name="can sign in")),
                (
                    "uuid",
                    models.UUIDField(
                        db_default=django.contrib.postgres.functions.RandomUUID(),
                        default=uuid.uuid4,
                        editable=False,
                        unique=True,
                    ),
                ),
                ("session_epoch", models.PositiveIntegerField(default=0, editable=False)),
                ("is_erased", models.BooleanField(default=False, editable=False)),
                ("password_is_from_teacher", models.BooleanField(default=False, editable=False)),
            ],
        ),
        migrations.CreateModel(
            name="School",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=200, verbose_name="name of the school")),
                ("time_zone", models.CharField(default="UTC", max_length=64, verbose_name="time zone")),
                (
                    "everyone_is_adult",
                    models.BooleanField(default=False, verbose_name="all our students are adults"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("key", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("ends_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "person",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="invitation",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("account_state", models.CharField(max_length=64)),
                ("is_from_teacher", models.BooleanField(default=False)),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.AddIndex(
            model_name="user",
            index=models.Index(fields=["family_name", "given_name"], name="accounts_us_family__c0f270_idx"),
        ),
        migrations.AddIndex(
            model_name="user",
            index=models.Index(
                django.db.models.functions.text.Upper("username"), name="username_in_any_case"
            ),
        ),
        migrations.AddIndex(
            model_name="user",
            index=models.Index(
                django.db.models.functions.text.Upper("student_id"), name="student_id_in_any_case"
            ),
        ),
        migrations.AddConstraint(
            model_name="user",
            constraint=models.UniqueConstraint(
                condition=models.Q(("email", ""), _negated=True),
                fields=("email",),
                name="one_account_an_email",
            ),
        ),
        migrations.AddConstraint(
            model_name="user",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Upper("student_id"),
                condition=models.Q(("student_id", ""), _negated=True),
                name="one_account_a_student_id",
            ),
        ),
        migrations.RunPython(create_cache_table, migrations.RunPython.noop),
    ]
