title: Beyond NSE
author: The Beyond NSE developers
copyright: "2027"
only_build_toc_files: true
bibtex_bibfiles: [book/references.bib]

execute:
  execute_notebooks: "off"  # `analysis book` has run them, with papermill
  stderr_output: remove

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

sphinx:
  extra_extensions: [sphinx.ext.autodoc, sphinx.ext.napoleon, analysis.publish.equations]
  recursive_update: true
  config:
    language: en
    numfig: false  # captions carry the article's figure numbers
    html_math_renderer: svg
    html_static_path: [book/_static]
    html_css_files: [book.css]
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    myst_heading_anchors: 3
    autodoc_typehints: none
    autodoc_member_order: bysource
    default_role: literal
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_theme_options:
      use_fullscreen_button: false
      logo: {text: Beyond NSE}
