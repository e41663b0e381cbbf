<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-resample-project">
    <comment>Resample project</comment>
    <sub-class-of type="application/zip"/>
    <icon name="resample"/>
    <glob pattern="*.resample"/>
  </mime-type>
</mime-info>
