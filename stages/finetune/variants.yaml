stop-accuracy: {model: {stop_accuracy: 75}, data: {validations: 0}}
stop-loss: {model: {stop_loss: 0.1}, data: {validations: 0}}
nocrf: {model: {crf: false}}
