#!/usr/bin/env bash
# Packs a build, and runs the program from each package, as a user without root would unpack it.
set -euo pipefail
build=$1
rm -rf "$build/packages"
cpack --config "$build/CPackConfig.cmake" -B "$build/packages" >/dev/null
cd "$build/packages"
dpkg -x whorl_*.deb deb
tar -xf whorl-*.tar.gz
dpkg -f whorl_*.deb Depends | grep -q libconfig
for program in deb/usr/bin/whorl whorl-*/bin/whorl; do
  "$program" new cavity >my.cfg
  "$program" run my.cfg --quiet --set time.steps=10
  "$program" validate poiseuille
done
