import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

# Everything that a rate depends on notes, in the same transaction, which stored totals it has outdated.
STALE_TRIGGERS = """
CREATE FUNCTION records_marks_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO records_stale (course_id, member_id, lesson_id, due_at)
    SELECT lesson.course_id, changed.member_id, NULL, lesson.starts_at
        FROM changed JOIN courses_lesson lesson ON lesson.id = changed.lesson_id
    UNION
    SELECT lesson.course_id, NULL, lesson.id, lesson.starts_at
        FROM changed JOIN courses_lesson lesson ON lesson.id = changed.lesson_id;
    RETURN NULL;
END $$;

CREATE TRIGGER records_inserted AFTER INSERT ON attendance_mark REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION records_marks_changed();
CREATE TRIGGER records_updated_from AFTER UPDATE ON attendance_mark REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION records_marks_changed();
CREATE TRIGGER records_updated_to AFTER UPDATE ON attendance_mark REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION records_marks_changed();
CREATE TRIGGER records_deleted AFTER DELETE ON attendance_mark REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION records_marks_changed();

CREATE FUNCTION records_lesson_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO records_stale (course_id, member_id, lesson_id, due_at)
    SELECT NEW.course_id, member_id, NULL, due_at
        FROM attendance_mark, unnest(ARRAY[OLD.starts_at, NEW.starts_at]) due_at WHERE lesson_id = NEW.id
    UNION
    SELECT NEW.course_id, NULL, NEW.id, due_at FROM unnest(ARRAY[OLD.starts_at, NEW.starts_at]) due_at;
    RETURN NULL;
END $$;

CREATE TRIGGER records_updated AFTER UPDATE ON courses_lesson FOR EACH ROW
    WHEN ((OLD.opened_at, OLD.starts_at, OLD.day, OLD.cancelled)
        IS DISTINCT FROM (NEW.opened_at, NEW.starts_at, NEW.day, NEW.cancelled))
    EXECUTE FUNCTION records_lesson_changed();

CREATE FUNCTION records_member_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO records_stale (course_id, member_id, lesson_id, due_at)
    SELECT NEW.course_id, NEW.id, NULL, 'epoch'::timestamptz
    UNION ALL
    SELECT course_id, NULL, id, 'epoch'
        FROM courses_lesson WHERE course_id = NEW.course_id AND opened_at IS NOT NULL;
    RETURN NULL;
END $$;

CREATE TRIGGER records_updated AFTER UPDATE ON courses_member FOR EACH ROW
    WHEN ((OLD.joined_on, OLD.left_on) IS DISTINCT FROM (NEW.joined_on, NEW.left_on))
    EXECUTE FUNCTION records_member_changed();

CREATE FUNCTION records_course_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO records_stale (course_id, member_id, lesson_id, due_at)
    SELECT course_id, id, NULL, 'epoch'::timestamptz FROM courses_member WHERE course_id = NEW.id
    UNION ALL
    SELECT course_id, NULL, id, 'epoch'
        FROM courses_lesson WHERE course_id = NEW.id AND opened_at IS NOT NULL;
    RETURN NULL;
END $$;

CREATE TRIGGER records_updated AFTER UPDATE ON courses_course FOR EACH ROW
    WHEN ((OLD.late_percent, OLD.free_absences, OLD.required_percent, OLD.warn_after_absences)
        IS DISTINCT FROM (NEW.late_percent, NEW.free_absences, NEW.required_percent, NEW.warn_after_absences))
    EXECUTE FUNCTION records_course_changed();
"""

DROP_STALE_TRIGGERS = """
DROP FUNCTION records_marks_changed, records_lesson_changed,
    records_member_changed, records_course_changed CASCADE;
"""


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("attendance", "0001_initial"),
        ("courses", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Stale",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("course_id", models.BigIntegerField(db_index=True)),
                ("member_id", models.BigIntegerField(db_index=True, null=True)),
                ("lesson_id", models.BigIntegerField(db_index=True, null=True)),
                ("due_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Standing",
            fields=[
                (
                    "member",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="standing",
                        serialize=False,
                        to="courses.member",
                    ),
                ),
                ("present", models.PositiveIntegerField()),
                ("late", models.PositiveIntegerField()),
                ("excused", models.PositiveIntegerField()),
                ("absent", models.PositiveIntegerField()),
                ("waiting", models.PositiveIntegerField()),
                ("percent", models.PositiveSmallIntegerField(null=True)),
                ("absent_in_a_row", models.PositiveIntegerField()),
                ("too_low", models.BooleanField()),
                ("too_long_away", models.BooleanField()),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("too_low", True), ("too_long_away", True), _connector="OR"),
                        fields=["percent", "member"],
                        name="standings_at_risk",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Turnout",
            fields=[
                (
                    "lesson",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="turnout",
                        serialize=False,
                        to="courses.lesson",
                    ),
                ),
                ("day", models.DateField()),
                ("points", models.PositiveIntegerField()),
                ("out_of", models.PositiveIntegerField()),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turnouts",
                        to="courses.course",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Appeal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "wanted",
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
                ("message", models.TextField(blank=True, max_length=500)),
                ("asked_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "answer",
                    models.CharField(
                        choices=[
                            ("open", "Not answered yet"),
                            ("accepted", "Accepted"),
                            ("declined", "Declined"),
                        ],
                        default="open",
                        max_length=8,
                    ),
                ),
                ("reply", models.CharField(blank=True, max_length=300)),
                ("answered_at", models.DateTimeField(null=True)),
                (
                    "answered_by",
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
                        related_name="appeals",
                        to="courses.lesson",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="appeals",
                        to="courses.member",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("answer", "open")),
                        fields=("member", "lesson"),
                        name="one_open_appeal_a_lesson",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="RiskWarning",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "risk",
                    models.CharField(
                        choices=[
                            ("too_low", "Below the required attendance"),
                            ("too_long_away", "Absences in a row"),
                        ],
                        max_length=16,
                    ),
                ),
                ("raised_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("mailed_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="warnings",
                        to="courses.member",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("ended_at", None)),
                        fields=("member", "risk"),
                        name="one_warning_a_risk",
                    )
                ],
            },
        ),
        migrations.RunSQL([STALE_TRIGGERS], [DROP_STALE_TRIGGERS]),
    ]
