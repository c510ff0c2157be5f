from django.db import migrations, models

FILL = """
UPDATE records_turnout SET course_id = lesson.course_id, day = lesson.day
    FROM courses_lesson lesson WHERE lesson.id = lesson_id;
SET CONSTRAINTS ALL IMMEDIATE;
"""


class Migration(migrations.Migration):
    dependencies = [("records", "0001_initial")]
    operations = [
        migrations.AddField(
            "stale", "course_id", models.BigIntegerField(db_index=True, default=0), preserve_default=False
        ),
        migrations.AddField(
            "turnout",
            "course",
            models.ForeignKey("courses.course", models.CASCADE, related_name="turnouts", null=True),
        ),
        migrations.AddField("turnout", "day", models.DateField(null=True)),
        migrations.RunSQL(FILL, migrations.RunSQL.noop, elidable=True),
        migrations.AlterField(
            "turnout", "course", models.ForeignKey("courses.course", models.CASCADE, related_name="turnouts")
        ),
        migrations.AlterField("turnout", "day", models.DateField()),
    ]
