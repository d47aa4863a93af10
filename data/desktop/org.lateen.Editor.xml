<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-lateen-flow">
    <comment>Lateen flow</comment>
    <sub-class-of type="application/json"/>
    <icon name="org.lateen.Editor"/>
    <glob pattern="*.flow"/>
    <magic>
      <match type="string" offset="0" value="{">
        <match type="string" offset="1:16" value="&quot;lateen&quot;:"/>
      </match>
    </magic>
  </mime-type>
</mime-info>
