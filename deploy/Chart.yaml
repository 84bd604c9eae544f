apiVersion: v2
name: plumb
description: Plumb's operator, or its cloud controller manager for OpenStack or vSphere
# make dist stamps both.
version: 0.1.0
appVersion: v0.1.0
