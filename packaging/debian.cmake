# Run by CPack on the staged tree: what Debian wants that a plain install does not.
set(usr ${CPACK_TEMPORARY_DIRECTORY}/usr)
set(doc ${usr}/share/doc/assay)

file(GLOB_RECURSE plugins ${usr}/lib/assay/*.so)
execute_process(COMMAND strip --strip-unneeded ${plugins} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND gzip -9n ${usr}/share/man/man1/assay.1 COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${usr}/share/zsh/site-functions ${usr}/share/zsh/vendor-completions)
file(RENAME ${doc}/LICENSE ${doc}/copyright)

# Code and data of these packages are compiled in, so their notices travel with ours.
file(MAKE_DIRECTORY ${doc}/third-party)
foreach(package libcli11-dev libfast-float-dev libfmt-dev libhwy-dev libtomlplusplus-dev
    libxxhash-dev python3-jsonschema rapidjson-dev)
  file(COPY_FILE /usr/share/doc/${package}/copyright ${doc}/third-party/${package})
endforeach()
