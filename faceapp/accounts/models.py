from __future__ import annotations

from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    STUDENT = "student", _("Student")
    TEACHER = "teacher", _("Teacher")
    ADMINISTRATOR = "administrator", _("Administrator")


class User(AbstractBaseUser):
    username = models.CharField(_("sign-in name"), max_length=254, unique=True)
    email = models.EmailField(_("e-mail address"), blank=True)
    student_id = models.CharField(_("student number"), max_length=64, blank=True)
    given_name = models.CharField(_("given name"), max_length=150, blank=True)
    family_name = models.CharField(_("family name"), max_length=150, blank=True)
    role = models.CharField(_("role"), max_length=16, choices=Role, default=Role.STUDENT)
    is_adult = models.BooleanField(_("adult"), default=False)
    is_active = models.BooleanField(_("can sign in"), default=True)

    objects: ClassVar[BaseUserManager[User]] = BaseUserManager()

    USERNAME_FIELD = "username"

    class Meta:
        indexes = [models.Index(fields=["family_name", "given_name"])]
        constraints = [
            models.UniqueConstraint(fields=["email"], condition=~Q(email=""), name="one_account_an_email"),
            models.UniqueConstraint(
                fields=["student_id"], condition=~Q(student_id=""), name="one_account_a_student_id"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.given_name} {self.family_name}".strip() or self.username

    @property
    def is_administrator(self) -> bool:
        return self.role == Role.ADMINISTRATOR

    @property
    def is_staff(self) -> bool:
        return self.role != Role.STUDENT


class School(models.Model):
    """The institution's settings, in a single row."""

    name = models.CharField(_("name of the school"), max_length=200, blank=True)
    time_zone = models.CharField(_("time zone"), max_length=64, default="UTC")
    everyone_is_adult = models.BooleanField(_("all our students are adults"), default=False)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def current(cls) -> School:
        return cls.objects.filter(pk=1).first() or cls(pk=1)


class Tally(models.Model):
    """How often something limited was tried in its current period."""

    key = models.CharField(max_length=200, primary_key=True)
    count = models.PositiveIntegerField(default=0)
    ends_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.key
