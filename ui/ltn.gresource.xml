<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/lateen/Editor">
    <file preprocess="xml-stripblanks">ltn-canvas.ui</file>
    <file preprocess="xml-stripblanks">ltn-inspector.ui</file>
    <file preprocess="xml-stripblanks">ltn-node-view.ui</file>
    <file preprocess="xml-stripblanks">ltn-param-row.ui</file>
    <file preprocess="xml-stripblanks">ltn-search-row.ui</file>
    <file preprocess="xml-stripblanks">ltn-search.ui</file>
    <file preprocess="xml-stripblanks">ltn-viewer.ui</file>
    <file preprocess="xml-stripblanks">ltn-window.ui</file>
    <file alias="examples/webcam.flow">webcam.flow</file>
    <file>canvas.css</file>
    <file>canvas-dark.css</file>
    <file>viewer.css</file>
    <file>viewer-dark.css</file>
    <file>style.css</file>
    <file>style-dark.css</file>
    <file alias="icons/scalable/apps/org.lateen.Editor.svg">org.lateen.Editor.svg</file>
  </gresource>
</gresources>
