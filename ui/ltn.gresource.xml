<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/lateen/Editor">
    <file preprocess="xml-stripblanks">ltn-canvas.ui</file>
    <file preprocess="xml-stripblanks">ltn-inspector.ui</file>
    <file preprocess="xml-stripblanks">ltn-param-row.ui</file>
    <file preprocess="xml-stripblanks">ltn-prompt.ui</file>
    <file preprocess="xml-stripblanks">ltn-search-row.ui</file>
    <file preprocess="xml-stripblanks">ltn-search.ui</file>
    <file preprocess="xml-stripblanks">ltn-shelf.ui</file>
    <file preprocess="xml-stripblanks">ltn-viewer.ui</file>
    <file preprocess="xml-stripblanks">ltn-window.ui</file>
    <file>canvas.css</file>
    <file>viewer.css</file>
    <file alias="icons/scalable/actions/lateen-histogram-symbolic.svg">lateen-histogram-symbolic.svg</file>
    <file alias="icons/scalable/actions/lateen-wipe-symbolic.svg">lateen-wipe-symbolic.svg</file>
    <file alias="icons/scalable/actions/lateen-step-symbolic.svg">lateen-step-symbolic.svg</file>
    <file alias="icons/scalable/actions/lateen-step-back-symbolic.svg">lateen-step-back-symbolic.svg</file>
    <file alias="icons/scalable/actions/lateen-key-symbolic.svg">lateen-key-symbolic.svg</file>
    <file alias="icons/scalable/actions/lateen-key-on-symbolic.svg">lateen-key-on-symbolic.svg</file>
    <file preprocess="xml-stripblanks">ltn-node-options.ui</file>
    <file preprocess="xml-stripblanks">ltn-code-pane.ui</file>
    <file preprocess="xml-stripblanks">ltn-find-bar.ui</file>
    <file preprocess="xml-stripblanks">ltn-missing.ui</file>
    <file preprocess="xml-stripblanks">ltn-welcome.ui</file>
    <file alias="languages/isf.lang">isf.lang</file>
    <file alias="icons/scalable/actions/lateen-code-symbolic.svg">lateen-code-symbolic.svg</file>
    <file alias="icons/scalable/actions/lateen-problem.svg">lateen-problem.svg</file>
    <file>templates/feedback.fs</file>
    <file>templates/filter.fs</file>
    <file>templates/generator.fs</file>
    <file>templates/mixer.fs</file>
    <file>templates/shadertoy.fs</file>
    <file>examples/film-look.flow</file>
    <file>examples/first-light.flow</file>
    <file>examples/green-screen.flow</file>
    <file>examples/motion-highlight.flow</file>
    <file>examples/old-television.flow</file>
    <file>examples/shadertoy-buffers.flow</file>
    <file>examples/hide-region.flow</file>
    <file>examples/webcam.flow</file>
    <file>examples/pictures/film-look.jpg</file>
    <file>examples/pictures/first-light.jpg</file>
    <file>examples/pictures/green-screen.jpg</file>
    <file>examples/pictures/motion-highlight.jpg</file>
    <file>examples/pictures/old-television.jpg</file>
    <file>examples/pictures/shadertoy-buffers.jpg</file>
    <file>examples/pictures/hide-region.jpg</file>
    <file>examples/pictures/webcam.jpg</file>
    <file>examples/rain/buffer-a.glsl</file>
    <file>examples/rain/buffer-b.glsl</file>
    <file>examples/rain/buffer-c.glsl</file>
    <file>examples/rain/buffer-d.glsl</file>
    <file>examples/rain/common.glsl</file>
    <file>examples/rain/image.glsl</file>
    <file>examples/scene/scene.fs</file>
    <file preprocess="xml-stripblanks">ltn-render-dialog.ui</file>
    <file preprocess="xml-stripblanks">ltn-servers-dialog.ui</file>
    <file preprocess="xml-stripblanks">ltn-job-list.ui</file>
    <file>style.css</file>
    <file>dark.css</file>
    <file alias="icons/scalable/apps/org.lateen.Editor.svg">org.lateen.Editor.svg</file>
  </gresource>
</gresources>
