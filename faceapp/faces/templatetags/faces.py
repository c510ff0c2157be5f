"""For the pages of apps that cannot import this one."""

from django import template

from faceapp.faces.services import guardians

register = template.Library()
register.simple_tag(guardians.needed, name="guardians_needed")
