# Other right answers. The grader mends a wrong one from whichever is most like it.
softmax_cross_entropy:
  - |
    def softmax_cross_entropy(scores, targets):
        n = scores.shape[1]
        shifted = scores - scores.max(axis=0, keepdims=True)
        exps = np.exp(shifted)
        sums = exps.sum(axis=0)
        probabilities = exps / sums
        loss = np.mean(np.log(sums) - shifted[targets, np.arange(n)])
        gradient = probabilities.copy()
        gradient[targets, np.arange(n)] -= 1
        return loss, gradient / n
make_pieces:
  - |
    def make_pieces(ids, steps, batch):
        n = (len(ids) - 1) // (steps * batch)
        length = n * steps
        inputs = np.zeros((n, steps, batch), dtype=int)
        targets = np.zeros((n, steps, batch), dtype=int)
        for k in range(n):
            for b in range(batch):
                start = b * length + k * steps
                inputs[k, :, b] = ids[start : start + steps]
                targets[k, :, b] = ids[start + 1 : start + steps + 1]
        return inputs, targets
clip_by_global_norm:
  - |
    def clip_by_global_norm(gradients, max_norm):
        total = 0.0
        for gradient in gradients.values():
            total += np.sum(gradient**2)
        norm = np.sqrt(total)
        if norm > max_norm:
            return {name: gradient * max_norm / norm for name, gradient in gradients.items()}
        return dict(gradients)
training_step:
  - |
    def training_step(piece, state, parameters, compute_gradients, optimizer, max_norm):
        inputs, targets = piece
        loss, gradients, state = compute_gradients(inputs, targets, state, parameters)
        gradients = clip_by_global_norm(gradients, max_norm)
        amounts = optimizer(gradients)
        updated = {}
        for name in parameters:
            updated[name] = parameters[name] - amounts["d" + name]
        return loss, state, updated
