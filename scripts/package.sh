# shellcheck shell=bash disable=SC2154 # dependencies.sh sets build_folder
# Makes the packages in build/, and tries them.

package_deb() (
  use_packages debian
  install_packages dpkg-dev file
  build
  umask 022
  cpack --config build/CPackConfig.cmake -B build
)

# One tree in three wrappers: a tarball, an npm package and an MCP bundle.
package_portable() (
  use_packages conda
  build
  umask 022
  local version name stage=$PWD/$build_folder/stage out=$PWD/build
  version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build_folder/CMakeCache.txt")
  name=assay-$version-linux-x86_64
  rm -rf "$stage"
  mkdir -p "$out"
  cmake --install "$build_folder" --prefix "$stage/$name" >/dev/null
  cp "$build_folder"/packaging/{package,manifest}.json "$stage/$name"
  cd "$stage/$name" || exit
  chmod -R a+rX,go-w,g-s .
  tar -C .. --sort=name --owner=0 --group=0 --numeric-owner --exclude="$name/package.json" \
    --exclude="$name/manifest.json" -czf "$out/$name.tar.gz" "$name"
  tar --sort=name --owner=0 --group=0 --numeric-owner --transform='s,^,package/,' \
    -czf "$out/assay-$version.tgz" package.json -- */
  # mcpb cannot unpack an entry for a folder.
  find manifest.json bin lib share -type f | sort >../files
  cmake -E tar cf "$out/$name.mcpb" --format=zip --files-from=../files
  printf 'Made build/%s\n' "$name.tar.gz" "assay-$version.tgz" "$name.mcpb"
)

package() {
  case $1 in
  deb) package_deb ;;
  portable) package_portable ;;
  all)
    [ "$package_set" = conda ] || package_deb
    if [ "$package_set" = conda ] || command -v micromamba >/dev/null; then
      package_portable
    else
      echo "Only the .deb was made. For the rest, install micromamba and run ./dev package portable."
    fi
    ;;
  *) usage && exit 2 ;;
  esac
}

test_packages() {
  local user_path=$PATH user_set=$package_set tools
  package all
  use_packages conda
  tools=$build_folder/conda-packaging
  install_from_conda "$tools" actionlint bubblewrap git pre-commit shellcheck
  [ -x "$tools/bin/mcpb" ] ||
    npm install --global --prefix "$tools" --no-audit --no-fund --loglevel error @anthropic-ai/mcpb@2.1.2
  install_clients
  PATH=$PATH:$PWD/$tools/bin ASSAY_CONDA=$PWD/$build_folder/conda \
    ASSAY_PACKAGES=$user_set ASSAY_USER_PATH=$user_path \
    node --test --test-concurrency=1 --test-name-pattern="$1" tests/mcp/packages/*.test.js
}
