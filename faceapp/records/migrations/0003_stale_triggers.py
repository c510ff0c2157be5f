"""Everything that a rate depends on notes, in the same transaction, which stored totals it has outdated."""

from django.db import migrations

CREATE = """
CREATE OR REPLACE FUNCTION records_marks_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO records_stale (course_id, member_id, lesson_id, due_at)
    SELECT lesson.course_id, changed.member_id, NULL, lesson.starts_at
        FROM changed JOIN courses_lesson lesson ON lesson.id = changed.lesson_id
    UNION
    SELECT lesson.course_id, NULL, lesson.id, lesson.starts_at
        FROM changed JOIN courses_lesson lesson ON lesson.id = changed.lesson_id;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER records_inserted AFTER INSERT ON attendance_mark REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION records_marks_changed();
CREATE OR REPLACE TRIGGER records_updated_from AFTER UPDATE ON attendance_mark REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION records_marks_changed();
CREATE OR REPLACE TRIGGER records_updated_to AFTER UPDATE ON attendance_mark REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION records_marks_changed();
CREATE OR REPLACE TRIGGER records_deleted AFTER DELETE ON attendance_mark REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION records_marks_changed();

CREATE OR REPLACE FUNCTION records_lesson_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO records_stale (course_id, member_id, lesson_id, due_at)
    SELECT NEW.course_id, member_id, NULL, due_at
        FROM attendance_mark, unnest(ARRAY[OLD.starts_at, NEW.starts_at]) due_at WHERE lesson_id = NEW.id
    UNION
    SELECT NEW.course_id, NULL, NEW.id, due_at FROM unnest(ARRAY[OLD.starts_at, NEW.starts_at]) due_at;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER records_updated AFTER UPDATE ON courses_lesson FOR EACH ROW
    WHEN ((OLD.opened_at, OLD.starts_at, OLD.day, OLD.cancelled)
        IS DISTINCT FROM (NEW.opened_at, NEW.starts_at, NEW.day, NEW.cancelled))
    EXECUTE FUNCTION records_lesson_changed();

CREATE OR REPLACE FUNCTION records_member_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO records_stale (course_id, member_id, lesson_id, due_at)
    SELECT NEW.course_id, NEW.id, NULL, 'epoch'::timestamptz
    UNION ALL
    SELECT course_id, NULL, id, 'epoch'
        FROM courses_lesson WHERE course_id = NEW.course_id AND opened_at IS NOT NULL;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER records_updated AFTER UPDATE ON courses_member FOR EACH ROW
    WHEN ((OLD.joined_on, OLD.left_on) IS DISTINCT FROM (NEW.joined_on, NEW.left_on))
    EXECUTE FUNCTION records_member_changed();

CREATE OR REPLACE FUNCTION records_course_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO records_stale (course_id, member_id, lesson_id, due_at)
    SELECT course_id, id, NULL, 'epoch'::timestamptz FROM courses_member WHERE course_id = NEW.id
    UNION ALL
    SELECT course_id, NULL, id, 'epoch'
        FROM courses_lesson WHERE course_id = NEW.id AND opened_at IS NOT NULL;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER records_updated AFTER UPDATE ON courses_course FOR EACH ROW
    WHEN ((OLD.late_percent, OLD.free_absences, OLD.required_percent, OLD.warn_after_absences)
        IS DISTINCT FROM (NEW.late_percent, NEW.free_absences, NEW.required_percent, NEW.warn_after_absences))
    EXECUTE FUNCTION records_course_changed();
"""

DROP = """
DROP FUNCTION records_marks_changed, records_lesson_changed,
    records_member_changed, records_course_changed CASCADE;
"""


class Migration(migrations.Migration):
    dependencies = [("records", "0002_course_of_totals"), ("attendance", "0001_initial")]
    operations = [migrations.RunSQL([CREATE], [DROP])]
