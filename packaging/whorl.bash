# Bash completion for whorl.

_whorl() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices=
  case $before in
    --backend) choices="auto cpu cuda" ;;
    --transport) choices="ipc pinned cuda-aware" ;;
    --axis) choices="x y z all" ;;
    --material) choices="air water" ;;
    --case) choices="box cavity" ;;
    new) choices="cavity tunnel wind convection electronics valve mixer sloshing droplets room vessel particles" ;;
  esac
  if [[ $word == -* ]]; then
    choices="--set --output --backend --resume --force --max-wall-time --transport --load --timings --quiet"
    case ${COMP_WORDS[1]} in
      wind) choices+=" --rose --station-roughness" ;;
      tunnel) choices+=" --speed --ground --scale --yaw --pitch --material --cells --minutes" ;;
      check) choices+=" --ranks" ;;
      converge) choices+=" --ratio" ;;
      permeability | diffusivity) choices+=" --voxel-size --pore --threshold --dims --bits --axis --periodic" ;;
      drainage)
        choices+=" --voxel-size --pore --threshold --dims --bits --axis --periodic"
        choices+=" --surface-tension --contact-angle --pressures"
        ;;
      bench) choices+=" --cells --case --json" ;;
      validate) choices+=" --full" ;;
    esac
  elif [ "$COMP_CWORD" = 1 ]; then
    choices="run check tunnel wind sweep converge permeability diffusivity drainage bench validate new help info"
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _whorl whorl
