"""What the headings of class lists mean, in the exports and languages that schools use."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product

from django.db import models
from django.utils.translation import gettext_lazy as _


class Kind(models.TextChoices):
    IGNORE = "-", _("Leave out")
    STUDENT_ID = "student_id", _("Student number")
    EMAIL = "email", _("E-mail address")
    GIVEN = "given_name", _("Given name")
    FAMILY = "family_name", _("Family name")
    FULL = "full_name", _("Full name")
    FULL_REVERSED = "full_name_reversed", _("Full name, family name first")
    PREFIX = "family_prefix", _("Prefix of the family name")
    SECOND_FAMILY = "second_family_name", _("Second family name")
    GROUP = "group", _("Group")
    ROLE = "role", _("Role")
    STATUS = "status", _("Enrolment status")


class Rank(models.IntegerChoices):
    """Of two columns of one kind, the lower rank wins."""

    SURE = 0
    LIKELY = 1
    # It may as well be a row's number or a system's own key.
    VAGUE = 2
    # A sign-in name, which serves only if it is an e-mail address.
    LOGIN = 3


LONGEST_HEADING = 60
# Words are compared as `plain` leaves them. An underscore stands for a space.
STUDENT = """student students studenten studierende studierender schuler schulerin pupil learner participant
    teilnehmer candidate etudiant etudiante eleve alumno alumna estudiante aluno estudante studente alunno
    leerling elev studerende opiskelija oppilas ucznia studenta uczen zak zaka hallgato ученик студент
    учащийся ученика студента"""
NUMBER = (
    "id number no nr num nummer numero n code codigo codice numer cislo identifiant id_number id_no номер"
)
VOCABULARY = {
    (
        Kind.STUDENT_ID,
        Rank.SURE,
    ): """sis_user_id sis_id id_number id_no id_nummer org_defined_id matrikelnummer
        matrikelnr matrikel matriculation_number matric_no matric_number matricule matricola matricula
        numero_di_matricola numero_de_matricula n_matricula numero_d_identification numero_de_id
        numero_de_identificacao codice_identificativo studentnummer studienummer studienr stamnummer
        nr_albumu numer_albumu nr_indeksu numer_indeksu opiskelijanumero neptun_kod uco osobni_cislo
        admission_number admission_no adno adm_no registration_number registration_no reg_no
        enrollment_number enrolment_number αριθμος_μητρωου номер_зачетки индивидуальный_номер ogrenci_no
        学号 学籍番号 학번""",
    (Kind.STUDENT_ID, Rank.LIKELY): """identifier identifiant identificador sid local_id school_id_number
        university_id campus_id banner_id emplid person_id roll_number roll_no ine nia niu expediente""",
    (Kind.STUDENT_ID, Rank.VAGUE): f"{NUMBER} user_id sourced_id upn uln",
    (Kind.EMAIL, Rank.SURE): """email e_mail_address mail mail_address e_mail_adresse mailadresse e_mailadres
        courriel adresse_de_courriel adresse_courriel adresse_e_mail adresse_mail adresse_electronique mel
        correo correo_electronico direccion_de_correo direccion_de_correo_electronico correu
        correu_electronic correio_eletronico endereco_de_email indirizzo_email posta_elettronica adres_e_mail
        e_post e_postadress e_postadresse e_posta sahkoposti sahkopostiosoite e_mail_cim e_mailova_adresa
        school_email university_email institutional_email primary_email email_id почта электронная_почта
        эл_почта адрес_электронной_почты електронна_пошта 邮箱 电子邮件 メールアドレス 이메일""",
    (Kind.EMAIL, Rank.LOGIN): """username user_name login login_id sis_login_id user_principal_name
        participant_id_upn benutzername anmeldename""",
    (Kind.GIVEN, Rank.SURE): """first_name first_names first given_name given_names given forename forenames
        fname christian_name vorname vornamen prenom prenoms nombre_de_pila nombres primeiro_nome nome_proprio
        voornaam fornamn fornavn etunimi imie jmeno krestni_jmeno meno keresztnev utonev prenume ime vardas
        eesnimi ονομα имя ім_я 名""",
    (Kind.GIVEN, Rank.LIKELY): "legal_first_name legal_forename roepnaam rufname voornamen etunimet imiona",
    (Kind.GIVEN, Rank.VAGUE): "preferred_first_name preferred_forename preferred_name chosen_name known_as",
    (
        Kind.FAMILY,
        Rank.SURE,
    ): """last_name last family_name family surname surnames lname nachname familienname
        zuname nom_de_famille apellido apellidos primer_apellido apellido_1 apellido_paterno cognome cognoms
        sobrenome apelido apelidos ultimo_nome achternaam familienaam efternamn efternavn etternavn sukunimi
        nazwisko prijmeni priezvisko vezeteknev nume_de_familie prezime priimek pavarde perekonnanimi soyad
        soyadı επωνυμο фамилия прізвище 姓""",
    (Kind.FAMILY, Rank.LIKELY): "legal_last_name legal_surname nom_d_usage",
    (Kind.FAMILY, Rank.VAGUE): "preferred_last_name preferred_surname nom_de_naissance",
    (Kind.FULL, Rank.SURE): """full_name sortable_name vollstandiger_name vor_und_nachname
        nom_complet nombre_completo nome_completo volledige_naam ονοματεπωνυμο 姓名 氏名""",
    (Kind.FULL, Rank.LIKELY): "name names display_name nom nombre nome naam namn navn nimi nume ad adı 이름",
    (Kind.FULL, Rank.VAGUE): STUDENT,
    (Kind.FULL_REVERSED, Rank.SURE): """фио піб nev teljes_nev nominativo""",
    (Kind.PREFIX, Rank.SURE): "tussenvoegsel tussenvoegsels voorvoegsel voorvoegsels tussenv",
    (Kind.SECOND_FAMILY, Rank.SURE): "segundo_apellido apellido_2 apellido_materno",
    (Kind.GROUP, Rank.SURE): "lab_group",
    (Kind.GROUP, Rank.LIKELY): "group gruppe groupe grupo gruppo groep grupp grupa группа",
    (Kind.ROLE, Rank.SURE): "role roles rolle rollen rol ruolo rola course_role user_role user_type роль",
    (Kind.ROLE, Rank.VAGUE): "type typ tipo category position",
    (Kind.STATUS, Rank.SURE): "enrolment_status enrollment_status enroll_status",
    (Kind.STATUS, Rank.LIKELY): "status statut estado stato",
}
SOMEONE_ELSE = re.compile(
    "parent|guardian|mother|father|carer|emergency|family.*mail|teacher|tutor|instructor|advis|staff|eltern|mutter"
    "|vater|lehr|erzieh|responsa|ouder|padre|madre|genitor|docent|profes|enseignant|rodzic"
)


def plain(text: str) -> str:
    """Letters and digits alone, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


MEANINGS = {plain(word): meaning for meaning, words in VOCABULARY.items() for word in words.split()}
STUDENT_WORDS = [plain(word) for word in STUDENT.split()]


@lru_cache(maxsize=4096)
def meaning_of(heading: str) -> tuple[Kind, Rank] | None:
    if len(heading) > LONGEST_HEADING or "@" in heading:
        return None
    # Brackets hold a remark, "Surname [Required]", or a part of the heading, "Name (last, first)".
    remarks = re.findall(r"[(\[](.*?)[)\]]", heading)
    if SOMEONE_ELSE.search(plain(heading)):
        return None
    if plain(heading) in MEANINGS:
        return MEANINGS[plain(heading)]
    outside = re.sub(r"[(\[].*?[)\]]", "", heading)
    meaning = _meaning_of_words(plain(outside))
    if meaning and meaning[0] == Kind.FULL and remarks:
        inside = _meaning_of_words(plain(remarks[0]))
        return inside if inside and "name" in inside[0] else meaning
    if not meaning and "/" in outside:
        return _meaning_of_words(plain(outside.partition("/")[0]))
    # A contact's address may be a parent's, who would then sign in as the student.
    is_own_address = "mail" in plain(heading) and not re.search("[ck]onta[ck]t|home", plain(heading))
    return meaning or ((Kind.EMAIL, Rank.LIKELY) if is_own_address else None)


def count_known(cells: Iterable[str]) -> int:
    """How many kinds of column these cells name."""
    return len({meaning[0] for meaning in map(meaning_of, cells) if meaning})


def _meaning_of_words(words: str) -> tuple[Kind, Rank] | None:
    if words in MEANINGS:
        return MEANINGS[words]
    for rest in _without_student(words):
        if meaning := MEANINGS.get(rest):
            return (Kind.STUDENT_ID, Rank.SURE) if meaning[0] == Kind.STUDENT_ID else meaning
        if meaning := _both_names(rest):
            return meaning
    return _both_names(words)


def _without_student(words: str) -> Iterator[str]:
    """What is left of "Student e-mail", "Pupil's surname" or "Nombre del alumno"."""
    for student in STUDENT_WORDS:
        if words.startswith(student):
            yield words.removeprefix(student)
            yield words.removeprefix(student + "s")
        if words.endswith(student):
            yield from (
                words.removesuffix(of + student) for of in ("", "d", "de", "del", "do", "dello", "of")
            )


def _both_names(words: str) -> tuple[Kind, Rank] | None:
    """A heading such as "Last, First" or "Imię i nazwisko", which gives the order of a full name."""
    for cut, link in product(range(1, len(words)), ("", "and", "und", "et", "si", "i", "e", "y", "a")):
        parts = words[:cut], words[cut:].removeprefix(link)
        kinds = [MEANINGS[part][0] for part in parts if part in MEANINGS]
        if kinds in ([Kind.GIVEN, Kind.FAMILY], [Kind.FULL, Kind.FAMILY]):
            return Kind.FULL, Rank.SURE
        if kinds in ([Kind.FAMILY, Kind.GIVEN], [Kind.FAMILY, Kind.FULL], [Kind.FULL, Kind.GIVEN]):
            return Kind.FULL_REVERSED, Rank.SURE
    return None
