switch: {data: {masking: switch}}
control: {data: {masking: control}}
