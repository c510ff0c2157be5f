import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("courses", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("batch", models.UUIDField()),
                (
                    "old_status",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("present", "Present"),
                            ("late", "Late"),
                            ("excused", "Excused"),
                            ("absent", "Absent"),
                            ("waiting", "Waiting"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "old_method",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("face", "Face check"),
                            ("kiosk", "Face at the kiosk"),
                            ("code", "Room code"),
                            ("name", "Name picked at the kiosk"),
                            ("photo", "Class photo"),
                            ("confirmed", "Confirmed by the teacher"),
                            ("teacher", "Marked by the teacher"),
                            ("bulk", "Marked with the rest"),
                            ("closing", "No check-in"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("present", "Present"),
                            ("late", "Late"),
                            ("excused", "Excused"),
                            ("absent", "Absent"),
                            ("waiting", "Waiting"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "method",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("face", "Face check"),
                            ("kiosk", "Face at the kiosk"),
                            ("code", "Room code"),
                            ("name", "Name picked at the kiosk"),
                            ("photo", "Class photo"),
                            ("confirmed", "Confirmed by the teacher"),
                            ("teacher", "Marked by the teacher"),
                            ("bulk", "Marked with the rest"),
                            ("closing", "No check-in"),
                        ],
                        max_length=10,
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("reason", models.CharField(blank=True, max_length=300)),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "lesson",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="courses.lesson",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="courses.member",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Ticket",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("browser", models.CharField(db_index=True, max_length=64)),
                ("scanned_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "lesson",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tickets",
                        to="courses.lesson",
                    ),
                ),
                (
                    "spent_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tickets",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="JoinRequest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("arrived_at", models.DateTimeField()),
                (
                    "lesson",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="join_requests",
                        to="courses.lesson",
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="join_requests",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("lesson", "student"), name="one_request_a_lesson")
                ],
            },
        ),
        migrations.CreateModel(
            name="Mark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("present", "Present"),
                            ("late", "Late"),
                            ("excused", "Excused"),
                            ("absent", "Absent"),
                            ("waiting", "Waiting"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("face", "Face check"),
                            ("kiosk", "Face at the kiosk"),
                            ("code", "Room code"),
                            ("name", "Name picked at the kiosk"),
                            ("photo", "Class photo"),
                            ("confirmed", "Confirmed by the teacher"),
                            ("teacher", "Marked by the teacher"),
                            ("bulk", "Marked with the rest"),
                            ("closing", "No check-in"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "wait",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("face_check", "Face check not finished"),
                            ("no_match", "Face not recognised"),
                            ("name_picked", "Name picked at the kiosk"),
                            ("shared_browser", "Same browser as another student"),
                            ("course_rule", "Room code alone"),
                        ],
                        max_length=16,
                    ),
                ),
                ("arrived_at", models.DateTimeField(null=True)),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("new_face", models.BooleanField(default=False)),
                (
                    "lesson",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="marks",
                        to="courses.lesson",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="marks", to="courses.member"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("status", "waiting")), fields=["lesson"], name="waiting_marks"
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("lesson", "member"), name="one_mark_a_lesson")
                ],
            },
        ),
    ]
